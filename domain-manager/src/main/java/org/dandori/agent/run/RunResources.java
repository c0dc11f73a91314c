package org.dandori.agent.run;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.dandori.agent.container.Containers;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.gpu.GpuWatch;
import org.dandori.agent.logs.LogStore;
import org.dandori.agent.process.Launcher;
import org.dandori.agent.saving.Criu;
import org.jspecify.annotations.Nullable;

/**
 * All that runs need of their node.
 *
 * @param markPrefix begins the mark of every process that this agent starts, in any of its lives
 * @param state the agent's private folder
 * @param checkpoints where tasks' checkpoint folders go; other accounts can pass through it
 * @param capped whether a task is held to its CPUs even while others are idle
 * @param logLimit bytes kept of each of a run's streams
 * @param grace between SIGTERM and SIGKILL
 */
public record RunResources(
        String node,
        String markPrefix,
        Path state,
        Path checkpoints,
        Launcher launcher,
        AcceptRule acceptRule,
        LogStore logs,
        List<Extension> extensions,
        @Nullable Criu criu,
        GpuWatch gpus,
        Containers containers,
        boolean capped,
        long logLimit,
        Duration grace) {}
