package org.dandori.manager.core;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.manager.core.files.FileFacts;
import org.dandori.manager.core.output.Effect;

/**
 * The files of a simulated domain: one job folder that several jobs use, the nodes' caches, and the manager's store. No
 * cache has any room, so a content lasts only while something pins it.
 */
final class ModelFiles {
    final FaultSimulation simulation;
    final ModelCalls calls;
    final ModelFolder folder = new ModelFolder();
    final FileInvariants invariants;
    final Map<String, ModelCache> nodes = new TreeMap<>();
    final Set<String> atManager = new HashSet<>();
    final Set<String> pinned = new HashSet<>();

    /** By the submission's key. */
    final Map<String, ModelWorkflow> workflows = new HashMap<>();

    /** Whether commands and sources are edited from one job to the next. */
    final boolean varies;

    final ModelUser user;

    /** What submitters have sent on connections that are still open. */
    private final Map<String, List<String>> held = new HashMap<>();

    ModelFiles(FaultSimulation simulation) {
        this.simulation = simulation;
        calls = new ModelCalls(simulation);
        invariants = new FileInvariants(this);
        varies = simulation.random.nextInt(3) > 0;
        int sharing = simulation.random.nextInt(5);
        simulation.agents.forEach(agent ->
                nodes.put(agent.name, new ModelCache(this, agent.name, simulation.random.nextInt(4) < sharing)));
        user = new ModelUser(simulation, this);
        user.live();
    }

    ModelWorkflow workflowOf(String job) {
        return workflows.get(simulation.store.jobs.get(job).key());
    }

    Optional<FileFacts.Context> context(String node, String job, List<String> paths) {
        return simulation.files().ofNode(node, job, paths);
    }

    void hold(String connection, List<FileEntry> entries) {
        held.put(
                connection,
                entries.stream()
                        .filter(file -> file.holders().contains(FileEntry.MANAGER))
                        .map(FileEntry::digest)
                        .toList());
        atManager.addAll(held.get(connection));
    }

    void release(String connection) {
        held.remove(connection);
    }

    /** The accidents and commands that only files bring. */
    void strike(ModelAgent agent, String job, double span) {
        switch (simulation.random.nextInt(3)) {
            case 0 -> {
                agent.crash();
                nodes.get(agent.name).digests.clear();
            }
            case 1 -> user.goAway(span);
            default -> user.retry(job);
        }
    }

    /** The effects of a commit leave the manager. */
    void carryOut(List<Effect> effects) {
        for (Effect effect : effects) {
            if (effect instanceof Effect.Pinned pins) {
                pinned.removeIf(digest -> pins.whole());
                pins.added().forEach(content -> pinned.add(content.digest()));
                pins.removed().forEach(content -> pinned.remove(content.digest()));
            }
        }
        atManager.removeIf(
                digest -> !pinned.contains(digest) && held.values().stream().noneMatch(sent -> sent.contains(digest)));
        invariants.check(effects);
        calls.committed(effects);
    }

    void crashed() {
        held.clear();
        calls.crashed();
    }
}
