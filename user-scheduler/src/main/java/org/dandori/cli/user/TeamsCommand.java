package org.dandori.cli.user;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.TextTable;
import org.dandori.cli.output.Words;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.Quota;
import org.dandori.internal.protocol.admin.TeamStatus;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
        description = {
            "List the teams, with their shares, limits and what they use now.",
            "CPUS, MEMORY, GPUS and DISK are in use/limit. USED is a team's part of everyone's recent use, its own nodes"
                    + " apart. DUE is what its share comes to among those who have jobs now."
        },
        footer = "dandori teams")
public final class TeamsCommand extends ReportingCommand {
    private static final int MOST_NAMES = 4;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        List<TeamStatus> teams = context.call(new DomainRequest.ListTeams()).teams();
        Map<String, Long> disk = context.call(new DomainRequest.ListUsers()).disk();
        if (json) {
            JsonOutput.print(
                    context,
                    teams.stream()
                            .map(team -> TeamJson.of(team, diskOf(team, disk)))
                            .toList());
            return Exit.DONE;
        }
        if (teams.isEmpty()) {
            context.say("There are no teams. An admin adds one with: dandori team add NAME");
            return Exit.DONE;
        }
        TextTable table = new TextTable(
                "TEAM",
                ">SHARE",
                ">CPUS",
                ">MEMORY?",
                ">GPUS?",
                ">DISK?",
                ">RUNNING",
                ">SUSPENDED?",
                ">WAITING",
                ">USED",
                ">DUE?",
                "MEMBERS",
                "NODES?");
        for (TeamStatus team : teams) {
            QuotaCells cells = new QuotaCells(team.profile().quota());
            table.row(
                    team.profile().name(),
                    BigDecimal.valueOf(team.profile().share())
                            .stripTrailingZeros()
                            .toPlainString(),
                    cells.cpus(team.cpus()),
                    cells.memory(team.memory()),
                    cells.gpus(team.gpus()),
                    cells.disk(diskOf(team, disk)),
                    Words.number(team.running()),
                    team.suspended() == 0 ? "" : Words.number(team.suspended()),
                    Words.number(team.waiting()),
                    Math.round(team.used() * 100) + "%",
                    team.due() == 0 ? "" : Math.round(team.due() * 100) + "%",
                    Words.some(team.members(), MOST_NAMES),
                    Words.some(team.nodes(), MOST_NAMES));
        }
        table.print(context);
        return Exit.DONE;
    }

    private static long diskOf(TeamStatus team, Map<String, Long> byUser) {
        return team.members().stream()
                .mapToLong(user -> byUser.getOrDefault(user, 0L))
                .sum();
    }

    record TeamJson(
            String name,
            double share,
            @Nullable Integer maxCpus,
            @Nullable Long maxMemory,
            @Nullable Integer maxGpus,
            List<String> members,
            List<String> nodes,
            int cpus,
            long memory,
            int gpus,
            int running,
            int waiting,
            int suspended,
            double used,
            double due,
            @Nullable Long maxDisk,
            long disk) {
        static TeamJson of(TeamStatus team, long disk) {
            Quota quota = team.profile().quota();
            return new TeamJson(
                    team.profile().name(),
                    team.profile().share(),
                    quota.maxCpus(),
                    quota.maxMemory(),
                    quota.maxGpus(),
                    team.members(),
                    team.nodes(),
                    team.cpus(),
                    team.memory(),
                    team.gpus(),
                    team.running(),
                    team.waiting(),
                    team.suspended(),
                    team.used(),
                    team.due(),
                    quota.maxDisk(),
                    disk);
        }
    }
}
