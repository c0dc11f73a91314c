package org.dandori.manager.core.placement;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.state.CountedResources;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;

/** Keeps the books of the counted resources, and sees that a task which needs several is not passed for ever. */
public final class ResourceTurns {
    private static final double CHECK_EVERY = 1;
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}_.@+-]{0,63}");

    private final World world;
    private final CountedResources resources;
    private final ClaimQueues queues;

    public ResourceTurns(World world, Hooks hooks, ClaimQueues queues) {
        this.world = world;
        this.queues = queues;
        resources = world.resources;
        hooks.attemptStarting.listen(this::take);
        hooks.attemptRestored.listen(this::take);
        hooks.attemptEnding.listen(ended -> giveBack(ended.attempt()));
    }

    public Done set(DomainRequest.SetResources request) {
        Map<String, Integer> counts = new HashMap<>(resources.counts());
        request.counts().forEach((name, count) -> {
            if (!NAME.matcher(name).matches()) {
                throw Refusals.badInput(
                        Printable.quote(name) + " cannot be a resource's name; use up to 64 letters, digits and _.@+-");
            }
            if (count >= 0) {
                counts.put(name, count);
            } else if (counts.remove(name) == null) {
                throw Refusals.notFound(
                        "the domain does not count " + Printable.quote(name) + Nearest.hint(name, counts.keySet()));
            }
        });
        resources.setCounts(counts);
        queues.wakeAll();
        return new Done(
                request.counts().size(),
                request.counts().keySet().stream()
                        .filter(name -> resources.free(name) < 0)
                        .map(name -> "Tasks that are running have " + resources.taken(name) + " of "
                                + Printable.quote(name) + ", and keep them until they end.")
                        .toList());
    }

    /** Whether the task must wait for a resource. If it needs several, those that come free are kept for it. */
    boolean mustWait(TaskEntry task) {
        String name = task.spec().uses().isEmpty() ? null : resources.lackedBy(task);
        if (name != null
                && CountedResources.wanted(task, name) > 1
                && isWorthKeeping(name, task)
                && resources.keptFor.putIfAbsent(name, task) == null) {
            world.after(CHECK_EVERY, () -> check(name, task));
        }
        return name != null;
    }

    /** Once enough are free, it is something else that the task waits for. */
    private boolean isWorthKeeping(String name, TaskEntry task) {
        int wanted = CountedResources.wanted(task, name);
        return task.ready()
                && task.job.mayStart()
                && resources.free(name) < wanted
                && resources.attainable(name) >= wanted;
    }

    private void check(String name, TaskEntry task) {
        if (!task.equals(resources.keptFor.get(name))) {
            return;
        }
        // The task gets one pass of grants in which to take what has just come free.
        if (isWorthKeeping(name, task)) {
            world.after(CHECK_EVERY, () -> check(name, task));
        } else {
            world.after(CHECK_EVERY / 10, () -> release(name, task));
        }
    }

    private void release(String name, TaskEntry task) {
        if (resources.keptFor.remove(name, task)) {
            queues.wakeAll();
        }
    }

    private void take(LiveAttempt attempt) {
        resources.take(attempt);
        attempt.task.spec().uses().keySet().forEach(name -> release(name, attempt.task));
    }

    private void giveBack(LiveAttempt attempt) {
        if (!attempt.task.spec().uses().isEmpty()) {
            resources.giveBack(attempt);
            queues.wakeAll();
        }
    }
}
