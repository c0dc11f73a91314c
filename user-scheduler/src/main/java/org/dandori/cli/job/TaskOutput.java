package org.dandori.cli.job;

import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.cli.Context;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.Logs;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.Printable;

/** Shows tasks' standard output on ours and their errors on ours: whole once they end, or as it is written. */
public final class TaskOutput {
    private final Context context;
    private final TaskLogs logs;
    private final HarmlessOutput out;
    private final HarmlessOutput err;
    private final Map<Long, Tail> tails = new LinkedHashMap<>();
    private final Set<Long> finished = new HashSet<>();
    private List<Logs.Stream> streams = List.of(Logs.Stream.OUT, Logs.Stream.ERR);
    private Map<String, String> tags = Map.of();
    private int lastLines;
    private boolean headings;
    private boolean rankHeadings;
    private boolean ofSeveralRanks;
    private String writer = "";
    private String headed = "";
    private boolean incomplete;

    /** A run that is being followed. */
    private static final class Tail {
        final String task;
        final Attempt.Placement place;
        final int rank;
        final Map<Logs.Stream, Long> offsets = new HashMap<>();
        final Map<Logs.Stream, OutputStream> targets = new HashMap<>();
        Attempt attempt;

        Tail(String task, Attempt attempt, int rank) {
            this.task = task;
            this.attempt = attempt;
            this.rank = rank;
            place = attempt.placements().get(rank);
        }
    }

    public TaskOutput(Context context, TaskLogs logs, Runnable beforeWriting) {
        this.context = context;
        this.logs = logs;
        Runnable prepare = () -> {
            beforeWriting.run();
            printHeading();
        };
        out = new HarmlessOutput(context.out(), context.terminal().showsOut(), prepare);
        err = new HarmlessOutput(context.err(), context.terminal().showsErr(), prepare);
    }

    /**
     * @param wanted one stream alone goes to standard output
     * @param lines only so many from the end of each log; 0 for all
     * @param named say on standard error whose output follows; ranks are named in any case
     */
    void select(List<Logs.Stream> wanted, int lines, boolean named) {
        streams = wanted;
        lastLines = lines;
        headings = named;
        rankHeadings = true;
    }

    /** @param byTask what is to start each line of a task's output */
    public void tag(Map<String, String> byTask) {
        tags = byTask;
    }

    public void printWhole(TaskStatus task) throws IOException, InterruptedException {
        for (Attempt attempt : task.outputAttempts()) {
            printWhole(task.id(), attempt);
        }
        noteGaps(task);
    }

    /** Says where the attempts' logs, one after the other, are not what one undisturbed run would have printed. */
    private void noteGaps(TaskStatus task) {
        List<Attempt> parts = task.outputAttempts();
        if (!parts.isEmpty() && parts.get(0).resumed() && parts.get(0).number() > 1) {
            incomplete = true;
            context.warn("the output of " + Printable.line(task.id()) + " before attempt "
                    + parts.get(0).number() + " is no longer on record");
        }
        for (Attempt part : parts.subList(0, Math.max(0, parts.size() - 1))) {
            Ending ending = part.ending();
            if (ending != null
                    && ending.kind() != Ending.Kind.SAVED
                    && ending.seconds() > 0
                    && TaskLogs.mayHaveOutput(part, Logs.Stream.OUT)) {
                context.warn("what " + Printable.line(task.id()) + " printed in attempt " + part.number()
                        + " after its last save appears twice");
            }
        }
    }

    public void printWhole(String task, Attempt attempt) throws IOException, InterruptedException {
        printWhole(task, attempt, logs);
    }

    /** @param source of the job that the attempt was part of */
    void printWhole(String task, Attempt attempt, TaskLogs source) throws IOException, InterruptedException {
        for (int rank = 0; rank < attempt.placements().size(); rank++) {
            read(new Tail(task, attempt, rank), true, source);
        }
    }

    /** Follows this task's latest attempt from now on, after those that it went on from. */
    public void track(TaskStatus task) {
        for (Attempt attempt : task.attempts()) {
            for (int rank = 0; rank < attempt.placements().size(); rank++) {
                long run = attempt.placements().get(rank).run();
                Tail known = tails.get(run);
                if (known != null) {
                    known.attempt = attempt;
                } else if (task.outputAttempts().contains(attempt) && !finished.contains(run)) {
                    tails.put(run, new Tail(task.id(), attempt, rank));
                }
            }
        }
    }

    /** Prints what the tracked tasks have written since last time. */
    public void pump() throws IOException, InterruptedException {
        for (Tail tail : List.copyOf(tails.values())) {
            boolean ended = tail.attempt.ending() != null;
            read(tail, ended, logs);
            if (ended) {
                tails.remove(tail.place.run());
                finished.add(tail.place.run());
            }
        }
    }

    /** Whether some log could not be read. */
    boolean isIncomplete() {
        return incomplete;
    }

    public boolean isAtLineStart() {
        return out.isAtLineStart() && err.isAtLineStart();
    }

    public void finishLine() {
        out.finishLine();
        err.finishLine();
    }

    /** @param lastChance otherwise a log that is not there yet is simply tried again */
    private void read(Tail tail, boolean lastChance, TaskLogs source) throws IOException, InterruptedException {
        ofSeveralRanks = tail.attempt.placements().size() > 1;
        writer = tail.task + (ofSeveralRanks ? ", rank " + tail.rank : "") + " on " + tail.place.node();
        for (Logs.Stream stream : streams) {
            if (!TaskLogs.mayHaveOutput(tail.attempt, stream)) {
                continue;
            }
            long offset = tail.offsets.getOrDefault(stream, 0L);
            OutputStream plain = stream == Logs.Stream.OUT || streams.size() == 1 ? out : err;
            String tag = tags.get(tail.task);
            OutputStream target =
                    tag == null ? plain : tail.targets.computeIfAbsent(stream, unused -> new TaggedOutput(plain, tag));
            try {
                tail.offsets.put(stream, source.copy(tail.place, stream, offset, offset == 0 ? lastLines : 0, target));
            } catch (RefusedException unavailable) {
                if (lastChance) {
                    incomplete = true;
                    context.warn("cannot show the output of " + writer + ": " + unavailable.getMessage());
                }
                return;
            }
        }
    }

    private void printHeading() {
        if ((headings || (rankHeadings && ofSeveralRanks)) && !writer.equals(headed)) {
            headed = writer;
            finishLine();
            context.out().flush();
            context.err().println(context.errStyle().bold("==> " + Printable.line(writer) + " <=="));
        }
    }
}
