package org.dandori.cli.job;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.cli.output.Words;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.Printable;

/** Jobs and tasks in words. The results hold users' text, so make them printable. */
public final class Phrases {
    /** The signals that have the same number on every Unix. */
    private static final Map<Integer, String> SIGNALS = Map.of(
            1, "HUP", 2, "INT", 3, "QUIT", 4, "ILL", 6, "ABRT", 8, "FPE", 9, "KILL", 11, "SEGV", 13, "PIPE", 15,
            "TERM");

    private Phrases() {}

    /** Such as "25 done, 1 failed, 4 running". */
    public static String counts(JobSummary.Counts counts) {
        List<String> parts = new ArrayList<>();
        add(parts, counts.done(), counts.reused() > 0 ? "done (" + Words.number(counts.reused()) + " reused)" : "done");
        add(parts, counts.failed(), "failed");
        add(parts, counts.skipped(), "skipped");
        add(parts, counts.cancelled(), "cancelled");
        add(parts, counts.running(), "running");
        add(parts, counts.suspended(), "suspended");
        add(parts, counts.waiting(), "waiting");
        return parts.isEmpty() ? "no tasks" : String.join(", ", parts);
    }

    public static String title(JobSummary job) {
        return "Job " + job.id() + (job.name().isEmpty() ? "" : " (" + Printable.shorten(job.name(), 48) + ")");
    }

    /** Seconds from its submission to its end, or until now, less any time that it lay ended before a retry. */
    public static double age(JobSummary job, double now) {
        return Math.max(0, (job.ended() > 0 ? job.ended() : now) - job.submitted() - job.idleSeconds());
    }

    /** Such as "about 20s left"; empty where nobody can say. */
    public static String timeLeft(JobSummary job, double now) {
        double left = job.predictedFinish() - now;
        return job.state() == State.RUNNING && left >= 0.5 ? "about " + Words.elapsed(left + 0.5) + " left" : "";
    }

    /** Why a run ended, such as "exit status 3" or "killed by signal 9 (SIGKILL)". */
    public static String ending(Ending ending) {
        String how = "";
        Integer signal = ending.signal();
        Integer exit = ending.exit();
        if (signal != null) {
            String name = SIGNALS.get(signal);
            how = "killed by signal " + signal + (name == null ? "" : " (SIG" + name + ")");
        } else if (exit != null && exit != 0) {
            how = "exit status " + exit;
        }
        return Stream.of(ending.message(), how, ending.remark())
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
    }

    /** What there is to say of a task beyond its state. */
    public static String note(TaskStatus task) {
        Attempt last = task.lastAttempt();
        Ending ending = last == null ? null : last.ending();
        if (task.state() == State.FAILED && ending != null && ending.kind() == Ending.Kind.FAILED) {
            return ending(ending);
        }
        if (!task.reason().isEmpty()) {
            return task.reason();
        }
        if (task.reused()) {
            return "reused: its outputs are up to date";
        }
        if (task.leaving()) {
            return "leaving its node";
        }
        if (task.joining()) {
            return "waiting for the tasks it added";
        }
        return task.state() == State.WAITING && !task.plannedNode().isEmpty() ? "planned on " + task.plannedNode() : "";
    }

    /** Where it runs or last ran; nowhere while it waits. */
    public static List<String> nodes(TaskStatus task) {
        Attempt last = task.lastAttempt();
        return last == null || task.state() == State.WAITING ? List.of() : last.nodes();
    }

    private static void add(List<String> parts, int number, String state) {
        if (number > 0) {
            parts.add(Words.number(number) + " " + state);
        }
    }
}
