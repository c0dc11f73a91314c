package org.dandori.cli.run;

import java.util.List;
import java.util.Locale;
import org.dandori.cli.Context;
import org.dandori.cli.job.Phrases;
import org.dandori.cli.output.Style;
import org.dandori.cli.output.Words;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.text.Printable;

/** A job's progress on standard error: one line redrawn on a terminal, and elsewhere a plain line ever more rarely. */
final class ProgressLine {
    private static final String ERASE = "\r\u001b[K";
    private static final int BAR = 24;
    private static final double FIRST_PLAIN_LINE = 10;
    private static final double RAREST_PLAIN_LINE = 600;

    private final Context context;
    private final boolean live;
    private boolean drawn;
    private double nextPlainLine;

    ProgressLine(Context context) {
        this.context = context;
        live = context.terminal().showsErr()
                && !"dumb".equals(context.environment().get("TERM"));
    }

    boolean isLive() {
        return live;
    }

    void show(JobSummary job, double now) {
        double age = Phrases.age(job, now);
        String left = Phrases.timeLeft(job, now);
        String text = Phrases.counts(job.counts()) + "  " + Words.elapsed(age) + (left.isEmpty() ? "" : ", " + left);
        if (live) {
            int width = context.terminal().width() - 1;
            int cells = Math.min(BAR, width / 4);
            String line = bar(job, cells) + " " + Printable.shorten(text, Math.max(0, width - cells - 6));
            context.out().flush();
            // Without wrapping, a window that has been made narrower still holds one line.
            context.err().print("\r\u001b[?7l" + line + "\u001b[K\u001b[?7h");
            context.err().flush();
            drawn = true;
        } else if (nextPlainLine == 0) {
            nextPlainLine = now + FIRST_PLAIN_LINE;
        } else if (now >= nextPlainLine) {
            context.say("Job " + job.id() + ": " + text);
            nextPlainLine = now + Math.min(RAREST_PLAIN_LINE, Math.max(FIRST_PLAIN_LINE, age / 2));
        }
    }

    /** Makes way for other output. */
    void clear() {
        if (drawn) {
            context.err().print(ERASE);
            context.err().flush();
            drawn = false;
        }
    }

    private String bar(JobSummary job, int cells) {
        JobSummary.Counts counts = job.counts();
        double part =
                job.work() > 0 ? job.workDone() / job.work() : counts.done() / (double) Math.max(1, counts.total());
        int percent = (int) Math.max(0, Math.min(99, part * 100));
        int full = percent * cells / 100;
        Style style = context.errStyle();
        boolean fancy = style.coloured() && showsUnicode();
        String filled = (fancy ? "━" : "#").repeat(full);
        return (counts.failed() > 0 ? style.red(filled) : style.green(filled))
                + style.dim((fancy ? "─" : ".").repeat(cells - full))
                + (percent < 10 ? "   " : "  ") + percent + "%";
    }

    private boolean showsUnicode() {
        for (String variable : List.of("LC_ALL", "LC_CTYPE", "LANG")) {
            String locale = context.environment().getOrDefault(variable, "");
            if (!locale.isEmpty()) {
                return locale.toLowerCase(Locale.ROOT).contains("utf");
            }
        }
        return false;
    }
}
