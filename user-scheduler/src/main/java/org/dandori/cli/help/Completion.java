package org.dandori.cli.help;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.dandori.cli.Commands;
import org.dandori.cli.Context;
import org.dandori.cli.Parser;
import org.dandori.cli.Session;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.Printable;
import org.dandori.policies.Policies;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** What could come next on a command line. It never starts a domain, and offers nothing where a file's name is due. */
public final class Completion {
    private static final int MOST_JOBS = 30;
    private static final int MOST_TASKS = 200;

    private Completion() {}

    /** @param words those after {@code dandori}, the last being the one that is typed so far, perhaps empty */
    public static List<String> candidates(Context context, List<String> words) throws InterruptedException {
        String typed = words.isEmpty() ? "" : words.get(words.size() - 1);
        List<String> before = words.subList(0, Math.max(0, words.size() - 1));
        try {
            return offer(context, before, typed).stream()
                    .filter(word -> word.startsWith(typed) && word.equals(Printable.line(word)))
                    .distinct()
                    .toList();
        } catch (IOException | RefusedException unreachable) {
            return List.of();
        }
    }

    private static List<String> offer(Context context, List<String> before, String typed)
            throws IOException, InterruptedException {
        if (before.isEmpty() || before.equals(List.of("help"))) {
            return Commands.firstWords();
        }
        List<Commands.Entry> group = Commands.group(before.get(0));
        if (before.size() == 1 && !group.isEmpty()) {
            return group.stream().map(entry -> entry.name().split(" ", 2)[1]).toList();
        }
        Optional<Commands.Entry> entry = Commands.find(before);
        if (entry.isEmpty() || before.contains("--")) {
            return List.of();
        }
        CommandSpec spec = Parser.of(entry.get()).getCommandSpec();
        OptionSpec option = spec.optionsMap().get(before.get(before.size() - 1));
        if (option != null && option.arity().max() > 0) {
            return values(context, option, typed);
        }
        if (typed.startsWith("-")) {
            return spec.options().stream()
                    .filter(each -> !each.hidden())
                    .map(each -> firstLongName(each))
                    .toList();
        }
        List<? extends ArgSpec> positions = spec.positionalParameters();
        int position = before.size() - entry.get().name().split(" ", -1).length;
        return positions.isEmpty()
                ? List.of()
                : values(context, positions.get(Math.min(position, positions.size() - 1)), typed);
    }

    private static String firstLongName(OptionSpec option) {
        return Stream.of(option.names())
                .filter(name -> name.startsWith("--"))
                .findFirst()
                .orElse(option.longestName());
    }

    private static List<String> values(Context context, ArgSpec argument, String typed)
            throws IOException, InterruptedException {
        String label = argument.paramLabel();
        if (label.equals("POLICY")) {
            return Policies.all().stream().map(Policies.Entry::name).toList();
        }
        if (label.equals("STATE")) {
            return Stream.of(State.values()).map(State::word).toList();
        }
        if (label.matches("[a-z-]+(\\|[a-z-]+)+")) {
            return List.of(label.split("\\|", -1));
        }
        if (!label.matches("JOB.*|NODE|GROUP|USER") || context.connector().wouldStart()) {
            return List.of();
        }
        try (Session session = context.connect()) {
            return switch (label) {
                case "NODE" ->
                    session.call(new DomainRequest.ListNodes()).nodes().stream()
                            .map(NodeStatus::name)
                            .toList();
                case "GROUP" ->
                    session.call(new DomainRequest.ListNodes()).nodes().stream()
                            .map(NodeStatus::group)
                            .filter(name -> !name.isEmpty())
                            .toList();
                case "USER" ->
                    session.call(new DomainRequest.ListUsers()).users().stream()
                            .map(user -> user.profile().name())
                            .toList();
                default -> jobsOrTasks(session, typed);
            };
        }
    }

    private static List<String> jobsOrTasks(Session session, String typed) throws IOException, InterruptedException {
        int slash = typed.indexOf('/');
        if (slash < 0) {
            return session.call(new DomainRequest.ListJobs(false, true, MOST_JOBS)).jobs().stream()
                    .map(JobSummary::id)
                    .toList();
        }
        String job = typed.substring(0, slash);
        String pattern = Globs.escape(typed.substring(slash + 1)) + "*";
        return session.call(new JobRequest.GetStatus(job, pattern, List.of(), 0, MOST_TASKS)).tasks().stream()
                .map(task -> job + "/" + task.id())
                .toList();
    }
}
