package org.dandori.cli.user;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.TextTable;
import org.dandori.cli.output.Words;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.UserProfile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
        description = {
            "List the users, with their limits and what they use now.",
            "CPUS, MEMORY, GPUS and DISK are in use/limit. SHARE is their part of everyone's recent use."
        },
        footer = "dandori users")
public final class UsersCommand extends ReportingCommand {
    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        DomainRequest.Users listed = context.call(new DomainRequest.ListUsers());
        List<DomainRequest.UserStatus> users = listed.users();
        if (json) {
            JsonOutput.print(
                    context,
                    users.stream().map(user -> UserJson.of(user, listed.disk())).toList());
            return Exit.DONE;
        }
        TextTable table = new TextTable(
                "USER",
                "ROLE",
                "TEAM?",
                "ACCOUNT?",
                ">PRIORITY",
                ">CPUS",
                ">MEMORY?",
                ">GPUS?",
                ">DISK?",
                ">RUNNING",
                ">SUSPENDED?",
                ">WAITING",
                ">SHARE");
        for (DomainRequest.UserStatus user : users) {
            UserProfile profile = user.profile();
            QuotaCells cells = new QuotaCells(profile.quota());
            table.row(
                    profile.name(),
                    (profile.admin() ? "admin" : "user") + (user.disabled() ? ", disabled" : ""),
                    profile.team(),
                    profile.account().equals(profile.name()) ? "" : profile.account(),
                    profile.priority(),
                    cells.cpus(user.cpus()),
                    cells.memory(user.memory()),
                    cells.gpus(user.gpus()),
                    cells.disk(listed.disk().getOrDefault(profile.name(), 0L)),
                    Words.number(user.running()),
                    user.suspended() == 0 ? "" : Words.number(user.suspended()),
                    Words.number(user.waiting()),
                    Math.round(user.share() * 100) + "%");
        }
        table.print(context);
        return Exit.DONE;
    }

    record UserJson(
            String name,
            String account,
            boolean admin,
            int priority,
            @Nullable Integer maxCpus,
            @Nullable Long maxMemory,
            @Nullable Integer maxGpus,
            int cpus,
            long memory,
            int gpus,
            int running,
            int waiting,
            int suspended,
            double share,
            String team,
            boolean disabled,
            @Nullable Long maxDisk,
            long disk) {
        static UserJson of(DomainRequest.UserStatus user, Map<String, Long> disk) {
            UserProfile profile = user.profile();
            return new UserJson(
                    profile.name(),
                    profile.account(),
                    profile.admin(),
                    profile.priority(),
                    profile.maxCpus(),
                    profile.maxMemory(),
                    profile.maxGpus(),
                    user.cpus(),
                    user.memory(),
                    user.gpus(),
                    user.running(),
                    user.waiting(),
                    user.suspended(),
                    user.share(),
                    profile.team(),
                    user.disabled(),
                    profile.maxDisk(),
                    disk.getOrDefault(profile.name(), 0L));
        }
    }
}
