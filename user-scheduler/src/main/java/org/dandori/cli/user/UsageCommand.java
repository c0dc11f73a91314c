package org.dandori.cli.user;

import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.regex.Pattern;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.TextTable;
import org.dandori.cli.Values;
import org.dandori.cli.output.Words;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.OwnerTime;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Show how much you have used or, to an admin, everyone.",
            "WEIGHTED is CPU time multiplied by each node's speed, which is what shares are counted in.",
            "TAKEN BACK is CPU time that tasks stood frozen for a machine's owner, or lost to one."
        },
        footer = {"dandori usage", "dandori usage --since 7d", "dandori usage --since 2026-01-01"})
public final class UsageCommand extends ReportingCommand {
    private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "How far back, or a date; counted in whole hours. Default: ever.")
    @Nullable
    String since;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        double seconds = since == null ? 0 : Values.parse("--since", since, UsageCommand::secondsBack);
        List<DomainRequest.UserUsage> users =
                context.call(new DomainRequest.GetUsage(seconds, false)).users();
        if (json) {
            JsonOutput.print(context, users);
            return Exit.DONE;
        }
        double total = users.stream()
                .mapToDouble(DomainRequest.UserUsage::weightedSeconds)
                .sum();
        TextTable table =
                new TextTable("USER", ">ATTEMPTS", ">CPU TIME", ">WEIGHTED", ">GPU TIME?", ">TAKEN BACK?", ">SHARE?");
        for (DomainRequest.UserUsage user : users) {
            table.row(
                    user.user(),
                    Words.number(user.attempts()),
                    Durations.format(user.cpuSeconds()),
                    Durations.format(user.weightedSeconds()),
                    user.gpuSeconds() == 0 ? "" : Durations.format(user.gpuSeconds()),
                    takenBack(user.owners()),
                    users.size() > 1 && total > 0 ? Math.round(100 * user.weightedSeconds() / total) + "%" : "");
        }
        table.print(context);
        return Exit.DONE;
    }

    private static String takenBack(@Nullable OwnerTime owners) {
        double seconds = owners == null ? 0 : owners.frozen() + owners.lost();
        return seconds == 0 ? "" : Durations.format(seconds);
    }

    private static double secondsBack(String typed) {
        if (!DATE.matcher(typed).matches()) {
            return Values.positiveTime(typed);
        }
        try {
            long start =
                    LocalDate.parse(typed).atStartOfDay(ZoneId.systemDefault()).toEpochSecond();
            double seconds = System.currentTimeMillis() / 1000.0 - start;
            if (seconds <= 0) {
                throw new InputException(typed + " has not come yet");
            }
            return seconds;
        } catch (DateTimeParseException e) {
            throw new InputException(typed + " is not a date", e);
        }
    }
}
