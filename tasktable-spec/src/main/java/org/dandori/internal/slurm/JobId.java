package org.dandori.internal.slurm;

import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.text.InputException;

/**
 * What a user names: {@code 12}, {@code 12_3}, {@code 12_[1-4]} or {@code 12.0}.
 *
 * @param number of a job, or the own number of an array's element
 * @param indexes empty for all
 * @param step a number or {@code batch}; empty for none
 */
public record JobId(long number, String indexes, String step) {
    private static final class Form {
        static final Pattern WHOLE = Pattern.compile(
                "(\\d{1,18})(?:_(?:\\*|\\[([-\\d,:]+)(?:%\\d+)?]|([-\\d]+)))?(?:\\.(\\d{1,9}|batch|extern))?");
    }

    public static JobId of(long number) {
        return new JobId(number, "", "");
    }

    public static Optional<JobId> parse(String text) {
        Matcher parts = Form.WHOLE.matcher(text.strip());
        if (!parts.matches()) {
            return Optional.empty();
        }
        String indexes = Objects.requireNonNullElse(parts.group(2), Objects.requireNonNullElse(parts.group(3), ""));
        try {
            return Optional.of(new JobId(
                    Long.parseLong(parts.group(1)),
                    indexes.isEmpty() ? "" : Indexes.format(Indexes.parse(indexes)),
                    Objects.requireNonNullElse(parts.group(4), "")));
        } catch (InputException badIndexes) {
            return Optional.empty();
        }
    }

    /** Without the step. */
    public String text() {
        if (indexes.isEmpty()) {
            return Long.toString(number);
        }
        return number + (Indexes.isSingle(indexes) ? "_" + indexes : "_[" + indexes + "]");
    }
}
