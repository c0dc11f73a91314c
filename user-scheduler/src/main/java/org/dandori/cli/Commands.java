package org.dandori.cli;

import java.util.List;
import java.util.Optional;

/** Every command. Classes are named as text, so that a run loads only the one that was asked for. */
public final class Commands {
    /** In the order of the help. A name of two words puts the command in a group. */
    private static final List<Entry> ALL = List.of(
            // Jobs
            new Entry(Section.JOBS, "run", "cli.job.RunCommand"),
            new Entry(Section.JOBS, "submit", "cli.job.SubmitCommand"),
            new Entry(Section.JOBS, "spawn", "cli.job.SpawnCommand"),
            new Entry(Section.JOBS, "shell", "shell.ShellCommand"),
            new Entry(Section.JOBS, "snakemake", "cli.snakemake.SnakemakeCommand"),
            new Entry(Section.HIDDEN, "snakemake-hook", "cli.snakemake.HookCommand"),
            new Entry(Section.JOBS, "check", "cli.job.CheckCommand"),
            new Entry(Section.JOBS, "wait", "cli.job.WaitCommand"),
            new Entry(Section.JOBS, "status", "cli.job.StatusCommand"),
            new Entry(Section.JOBS, "jobs", "cli.job.JobsCommand"),
            new Entry(Section.JOBS, "logs", "cli.job.LogsCommand"),
            new Entry(Section.JOBS, "why", "cli.job.WhyCommand"),
            new Entry(Section.JOBS, "fetch", "cli.job.FetchCommand"),
            new Entry(Section.JOBS, "report", "cli.job.ReportCommand"),
            new Entry(Section.JOBS, "cancel", "cli.job.ControlCommand$Cancel"),
            new Entry(Section.JOBS, "retry", "cli.job.ControlCommand$Retry"),
            new Entry(Section.JOBS, "suspend", "cli.job.ControlCommand$Suspend"),
            new Entry(Section.JOBS, "resume", "cli.job.ControlCommand$Resume"),
            new Entry(Section.JOBS, "move", "cli.job.MoveCommand"),

            // Policies

            new Entry(Section.POLICIES, "plan", "cli.plan.PlanCommand"),
            new Entry(Section.POLICIES, "simulate", "cli.simulate.SimulateCommand"),
            new Entry(Section.POLICIES, "policies", "cli.plan.PoliciesCommand"),
            new Entry(Section.POLICIES, "policy default", "cli.custom.PolicyDefaultCommand"),
            new Entry(Section.POLICIES, "policy set", "cli.custom.PolicySetCommand"),
            new Entry(Section.POLICIES, "policy check", "cli.custom.PolicyCheckCommand"),
            new Entry(Section.POLICIES, "claims", "cli.custom.ClaimsCommand"),
            // Nodes
            new Entry(Section.NODES, "nodes", "cli.admin.NodesCommand"),
            new Entry(Section.NODES, "node add", "cli.remote.NodeAddCommand"),
            new Entry(Section.HIDDEN, "node forget", "cli.remote.NodeForgetCommand"),
            new Entry(Section.NODES, "node invite", "cli.admin.NodeInviteCommand"),
            new Entry(Section.NODES, "node set", "cli.admin.NodeSetCommand"),
            new Entry(Section.NODES, "node drain", "cli.admin.NodeDrainCommand"),
            new Entry(Section.NODES, "node pause", "cli.admin.NodePauseCommand"),
            new Entry(Section.NODES, "node resume", "cli.admin.NodeResumeCommand"),
            new Entry(Section.NODES, "node remove", "cli.admin.NodeRemoveCommand"),
            new Entry(Section.NODES, "agent", "cli.admin.AgentCommand"),

            // Users
            new Entry(Section.USERS, "users", "cli.admin.UsersCommand"),
            new Entry(Section.USERS, "user add", "cli.admin.UserAddCommand"),
            new Entry(Section.USERS, "user set", "cli.admin.UserSetCommand"),
            new Entry(Section.USERS, "user invite", "cli.admin.UserInviteCommand"),
            new Entry(Section.USERS, "user remove", "cli.admin.UserRemoveCommand"),
            new Entry(Section.USERS, "login", "cli.admin.LoginCommand"),
            new Entry(Section.USERS, "token", "cli.admin.TokenCommand"),
            new Entry(Section.USERS, "revoke", "cli.admin.RevokeCommand"),
            new Entry(Section.USERS, "usage", "cli.admin.UsageCommand"),

            // The domain
            new Entry(Section.DOMAIN, "dashboard", "cli.admin.DashboardCommand"),
            new Entry(Section.DOMAIN, "domain start", "cli.admin.DomainStartCommand"),
            new Entry(Section.HIDDEN, "domain admit", "cli.remote.DomainAdmitCommand"),
            new Entry(Section.DOMAIN, "domain status", "cli.admin.DomainStatusCommand"),
            new Entry(Section.DOMAIN, "domain set", "cli.admin.DomainSetCommand"),
            new Entry(Section.DOMAIN, "domain stop", "cli.admin.DomainStopCommand"),
            new Entry(Section.DOMAIN, "domain backup", "cli.admin.DomainBackupCommand"),
            new Entry(Section.DOMAIN, "domain restore", "cli.admin.DomainRestoreCommand"),
            new Entry(Section.DOMAIN, "stop", "cli.admin.StopCommand"),

            // Other
            new Entry(Section.OTHER, "completion", "cli.CompletionCommand"),
            new Entry(Section.HIDDEN, "complete", "cli.CompletionCommand$Candidates"),
            new Entry(Section.OTHER, "version", "cli.VersionCommand"),
            new Entry(Section.OTHER, "help", "cli.HelpCommand"));

    private Commands() {}

    /** Where the help lists a command. */
    public enum Section {
        JOBS("Run work"),
        POLICIES("Plan"),
        NODES("Nodes"),
        USERS("Users"),
        DOMAIN("The domain"),
        OTHER("Other"),
        /** Called by programs, so left out of help and completion. */
        HIDDEN("");

        private final String title;

        Section(String title) {
            this.title = title;
        }

        String title() {
            return title;
        }
    }

    /** @param className below {@code org.dandori} */
    public record Entry(Section section, String name, String className) {
        public Subcommand create() {
            try {
                return Class.forName("org.dandori." + className)
                        .asSubclass(Subcommand.class)
                        .getConstructor()
                        .newInstance();
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("the command '" + name + "' is missing from this build", e);
            }
        }
    }

    public static List<Entry> visible() {
        return ALL.stream().filter(entry -> entry.section() != Section.HIDDEN).toList();
    }

    /** The command that these arguments begin with. */
    public static Optional<Entry> find(List<String> arguments) {
        String one = arguments.isEmpty() ? "" : arguments.get(0);
        String two = arguments.size() < 2 ? "" : one + " " + arguments.get(1);
        Entry found = null;
        for (Entry entry : ALL) {
            if (entry.name().equals(two)) {
                return Optional.of(entry);
            }
            if (entry.name().equals(one)) {
                found = entry;
            }
        }
        return Optional.ofNullable(found);
    }

    /** The commands under a first word such as {@code node}. */
    public static List<Entry> group(String word) {
        return visible().stream()
                .filter(entry -> entry.name().startsWith(word + " "))
                .toList();
    }

    /** The first words of all commands. */
    public static List<String> firstWords() {
        return visible().stream()
                .map(entry -> entry.name().split(" ", 2)[0])
                .distinct()
                .toList();
    }
}
