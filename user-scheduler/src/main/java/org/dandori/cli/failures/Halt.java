package org.dandori.cli.failures;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;

/**
 * What GNU parallel's {@code --halt} asks for.
 *
 * @param failures after how many the job gives up; 0 for never
 * @param now whether the tasks that are running are then ended
 */
record Halt(int failures, boolean now) {
    private static final Pattern RULE = Pattern.compile("(now|soon),fail=(?:([1-9]\\d{0,8})|(\\d{1,3}(?:\\.\\d+)?)%)");

    /** @param tasks how many the job has, for a percentage */
    static Halt parse(String typed, int tasks) {
        String text = switch (typed) {
            case "1" -> "soon,fail=1";
            case "2" -> "now,fail=1";
            default -> typed;
        };
        if (text.equals("never") || text.equals("0")) {
            return new Halt(0, false);
        }
        Matcher rule = RULE.matcher(text);
        if (!rule.matches()) {
            throw new InputException(
                    "--halt: write " + Printable.quote(typed)
                            + " as now,fail=N or soon,fail=N, where N is a number of tasks or a percentage; only failures halt a job");
        }
        int failures = rule.group(2) != null
                ? Integer.parseInt(rule.group(2))
                : (int) Math.max(1, Math.ceil(Double.parseDouble(rule.group(3)) * tasks / 100));
        return new Halt(failures, rule.group(1).equals("now"));
    }
}
