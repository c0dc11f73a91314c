package org.dandori.manager.core.files;

import java.util.List;
import java.util.stream.Stream;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.files.ValueRequest;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.output.Pin;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.World;

/** The values that a job's tasks have returned. A value's pin is its only record: the version has its run and size. */
public record ReturnedValues(World world, Pins pins, JobEntry job) {
    public Object answer(Caller caller, ValueRequest<?> request) {
        if (request instanceof ValueRequest.ReturnValue value) {
            return keep(caller, value.content());
        }
        if (request instanceof ValueRequest.ListValues list) {
            return new ValueRequest.Values(list.tasks().stream()
                    .flatMap(this::reasons)
                    .map(this::valueOf)
                    .toList());
        }
        List<String> tasks = ((ValueRequest.DropValues) request).tasks();
        List<Pin.Reason> dropped = tasks.isEmpty()
                ? pins.reasons(job.id, Pin.Purpose.VALUE, null)
                : tasks.stream().flatMap(this::reasons).toList();
        dropped.forEach(reason -> pins.remove(job.id, reason));
        return Done.of(dropped.size());
    }

    private Done keep(Caller caller, FileRequest.Content content) {
        LiveRun run = caller instanceof Caller.OfTask task ? world.runs.get(task.run()) : null;
        if (run == null || run.attempt.cancelled()) {
            throw Refusals.conflict("only a task that is running, and is not cancelled, can return a value");
        }
        if (content.size() < 0 || !Digests.isDigest(content.digest())) {
            throw Refusals.badInput("a value needs a size and a SHA-256 checksum");
        }
        String task = run.attempt.task.id();
        String prefix = run.number + " ";
        reasons(task).filter(reason -> reason.version().startsWith(prefix)).forEach(old -> pins.remove(job.id, old));
        pins.add(job, new Pin.Reason(Pin.Purpose.VALUE, task, prefix + content.size()), content.digest());
        return new Done();
    }

    private Stream<Pin.Reason> reasons(String task) {
        return pins.reasons(job.id, Pin.Purpose.VALUE, task).stream();
    }

    private ValueRequest.Returned valueOf(Pin.Reason reason) {
        String[] runAndSize = reason.version().split(" ", 2);
        return new ValueRequest.Returned(
                reason.owner(),
                Long.parseLong(runAndSize[0]),
                new FileRequest.Content(pins.digests(job.id, reason).get(0), Long.parseLong(runAndSize[1])));
    }
}
