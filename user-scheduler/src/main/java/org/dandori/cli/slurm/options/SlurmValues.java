package org.dandori.cli.slurm.options;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.internal.slurm.Dependency;
import org.dandori.internal.slurm.JobId;
import org.dandori.internal.slurm.Recipients;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.internal.text.Printable;

/** Numbers, amounts, signals and dependencies, as Slurm reads them. */
public final class SlurmValues {
    public static final long MEGABYTE = 1 << 20;

    /** In the order of their numbers on Linux, from 1. */
    private static final String SIGNALS = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT"
            + " CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS";

    private static final int HIGHEST_SIGNAL = 64;
    private static final int USUAL_LEAD = 60;
    private static final int LONGEST_LEAD = 65_535;

    private SlurmValues() {}

    /** What commas separate, except within brackets. */
    public static List<String> items(String text) {
        List<String> items = new ArrayList<>();
        int start = 0;
        boolean bracketed = false;
        for (int place = 0; place <= text.length(); place++) {
            char next = place < text.length() ? text.charAt(place) : ',';
            bracketed = place < text.length() && (next == '[' || (bracketed && next != ']'));
            if (next == ',' && !bracketed) {
                items.add(text.substring(start, place).strip());
                start = place + 1;
            }
        }
        items.removeAll(List.of(""));
        return items;
    }

    public static int count(String option, String text) {
        if (!text.matches("\\+?0*[1-9]\\d{0,6}")) {
            throw new SlurmFailure("Invalid numeric value \"" + text + "\" for --" + option + ".");
        }
        return Integer.parseInt(text);
    }

    /** In seconds, rounded up to minutes; 0 for none. */
    public static double timeLimit(String text) {
        if (List.of("infinite", "unlimited", "-1").contains(text.toLowerCase(Locale.ROOT))) {
            return 0;
        }
        Matcher time = Pattern.compile("(?:(\\d{1,6})-)?(\\d{0,9})(?::(\\d{1,9}))?(?::(\\d{1,9}))?")
                .matcher(text);
        if (text.isEmpty() || !time.matches()) {
            throw SlurmFailure.invalid("time");
        }
        long[] parts = IntStream.rangeClosed(1, 4)
                .mapToObj(time::group)
                .mapToLong(part -> part == null || part.isEmpty() ? 0 : Long.parseLong(part))
                .toArray();
        long seconds = time.group(1) != null || time.group(4) != null
                ? ((parts[0] * 24 + parts[1]) * 60 + parts[2]) * 60 + parts[3]
                : parts[1] * 60 + parts[2];
        return Math.ceil(seconds / 60.0) * 60;
    }

    /** In bytes, rounded up to megabytes. */
    public static long memory(String option, String text) {
        Matcher amount = Pattern.compile("(?i)(\\d{1,12})(?:([KMGT])B?)?").matcher(text);
        if (!amount.matches()) {
            throw SlurmFailure.invalid(option);
        }
        int unit =
                "KMGT".indexOf(Objects.requireNonNullElse(amount.group(2), "M").toUpperCase(Locale.ROOT));
        double megabytes = Math.ceil(Long.parseLong(amount.group(1)) * Math.pow(1024, unit - 1));
        return Math.min((long) megabytes, 1L << 32) * MEGABYTE;
    }

    /** In the largest unit that keeps it whole. */
    public static String memoryText(long bytes) {
        long amount = bytes / MEGABYTE;
        int unit = 0;
        for (; unit < 2 && amount > 0 && amount % 1024 == 0; unit++) {
            amount /= 1024;
        }
        return amount == 0 ? "0" : amount + "MGT".substring(unit, unit + 1);
    }

    /** Its number; 0 if it is none. */
    public static int signal(String text) {
        if (text.matches("\\d{1,2}")) {
            return Integer.parseInt(text) > HIGHEST_SIGNAL ? 0 : Integer.parseInt(text);
        }
        return List.of(SIGNALS.split(" ", -1))
                        .indexOf(text.toUpperCase(Locale.ROOT).replaceFirst("^SIG", ""))
                + 1;
    }

    public static SlurmJob.Warning warning(String text) {
        Matcher parts =
                Pattern.compile("(?i)(?:([RB]{1,2}):)?(\\w+)(?:@(\\d{1,5}))?").matcher(text);
        if (!parts.matches() || signal(parts.group(2)) == 0) {
            throw SlurmFailure.invalid("signal");
        }
        int lead = parts.group(3) == null ? USUAL_LEAD : Integer.parseInt(parts.group(3));
        if (lead > LONGEST_LEAD) {
            throw SlurmFailure.invalid("signal");
        }
        boolean script = parts.group(1) != null && parts.group(1).matches("(?i).*B.*");
        return new SlurmJob.Warning(signal(parts.group(2)), script ? Recipients.SCRIPT : Recipients.STEPS, lead);
    }

    /** Such as {@code afterok:1:2,singleton}. With {@code ?} between them, one is enough. */
    public static List<Dependency> dependencies(String text) {
        if (text.contains("?") && text.contains(",")) {
            throw badDependency(text);
        }
        List<Dependency> all = new ArrayList<>();
        for (String clause : text.equals("0") ? List.<String>of() : items(text.replace('?', ','))) {
            String[] parts = (clause.matches("\\d.*") ? "afterany:" + clause : clause).split(":", -1);
            Dependency.Kind kind = Stream.of(Dependency.Kind.values())
                    .filter(each -> each.word().equalsIgnoreCase(parts[0]))
                    .findFirst()
                    .orElseThrow(() -> badDependency(text));
            if ((kind == Dependency.Kind.SINGLETON) != (parts.length == 1)) {
                throw badDependency(text);
            }
            // After a comma, a bare number goes on with the kind before it.
            kind = clause.matches("\\d.*")
                            && !all.isEmpty()
                            && all.get(all.size() - 1).on() != null
                    ? all.get(all.size() - 1).kind()
                    : kind;
            if (parts.length == 1) {
                all.add(new Dependency(kind, null, 0));
            }
            for (String target : List.of(parts).subList(1, parts.length)) {
                String[] delayed = target.split("\\+", 2);
                JobId id = JobId.parse(delayed[0]).orElseThrow(() -> badDependency(text));
                if (!id.step().isEmpty() || (delayed.length > 1 && !delayed[1].matches("\\d{1,7}"))) {
                    throw badDependency(text);
                }
                all.add(new Dependency(kind, id, delayed.length > 1 ? 60.0 * Integer.parseInt(delayed[1]) : 0));
            }
        }
        return all;
    }

    private static SlurmFailure badDependency(String text) {
        return new SlurmFailure("Job dependency problem: " + Printable.quote(text) + " is not one such as afterok:12");
    }

    public static List<JobId> jobIds(List<String> texts) {
        List<JobId> ids = new ArrayList<>();
        for (String text : texts) {
            ids.add(JobId.parse(text).orElseThrow(() -> new SlurmFailure("Invalid job id " + text)));
        }
        return ids;
    }
}
