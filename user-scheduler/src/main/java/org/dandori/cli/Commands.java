package org.dandori.cli;

import java.util.List;
import java.util.Optional;

/** Every command. Classes are named as text, so that a run loads only the one that was asked for. */
public final class Commands {
    /** In the order of the help. A name of two words puts the command in a group. */
    private static final List<Entry> ALL = List.of(
            // Jobs
            new Entry(Section.JOBS, "run", "cli.run.RunCommand"),
            new Entry(Section.JOBS, "submit", "cli.run.SubmitCommand"),
            new Entry(Section.JOBS, "spawn", "cli.run.SpawnCommand"),
            new Entry(Section.JOBS, "shell", "shell.ShellCommand"),
            new Entry(Section.JOBS, "snakemake", "cli.snakemake.SnakemakeCommand"),
            new Entry(Section.HIDDEN, "snakemake-hook", "cli.snakemake.HookCommand"),
            new Entry(Section.HIDDEN, "calls", "cli.calls.CallsCommand"),
            new Entry(Section.JOBS, "check", "cli.run.CheckCommand"),
            new Entry(Section.JOBS, "wait", "cli.run.WaitCommand"),
            new Entry(Section.JOBS, "attach", "cli.run.AttachCommand"),
            new Entry(Section.JOBS, "status", "cli.job.StatusCommand"),
            new Entry(Section.JOBS, "jobs", "cli.job.JobsCommand"),
            new Entry(Section.JOBS, "logs", "cli.job.LogsCommand"),
            new Entry(Section.JOBS, "why", "cli.job.WhyCommand"),
            new Entry(Section.JOBS, "fetch", "cli.job.FetchCommand"),
            new Entry(Section.JOBS, "report", "cli.job.ReportCommand"),
            new Entry(Section.JOBS, "results", "cli.afterwards.ResultsCommand"),
            new Entry(Section.JOBS, "origin", "cli.afterwards.OriginCommand"),
            new Entry(Section.JOBS, "clean", "cli.afterwards.CleanCommand"),
            new Entry(Section.JOBS, "cancel", "cli.job.ControlCommand$Cancel"),
            new Entry(Section.JOBS, "retry", "cli.job.ControlCommand$Retry"),
            new Entry(Section.JOBS, "suspend", "cli.job.ControlCommand$Suspend"),
            new Entry(Section.JOBS, "resume", "cli.job.ControlCommand$Resume"),
            new Entry(Section.JOBS, "move", "cli.job.MoveCommand"),

            // Policies

            new Entry(Section.POLICIES, "plan", "cli.policy.PlanCommand"),
            new Entry(Section.POLICIES, "simulate", "cli.policy.SimulateCommand"),
            new Entry(Section.POLICIES, "policies", "cli.policy.PoliciesCommand"),
            new Entry(Section.POLICIES, "policy default", "cli.policy.PolicyDefaultCommand"),
            new Entry(Section.POLICIES, "policy set", "cli.policy.PolicySetCommand"),
            new Entry(Section.POLICIES, "policy check", "cli.policy.PolicyCheckCommand"),
            new Entry(Section.POLICIES, "claims", "cli.policy.ClaimsCommand"),
            // Nodes
            new Entry(Section.NODES, "nodes", "cli.node.NodesCommand"),
            new Entry(Section.NODES, "node add", "cli.remote.NodeAddCommand"),
            new Entry(Section.HIDDEN, "node forget", "cli.remote.NodeForgetCommand"),
            new Entry(Section.NODES, "node invite", "cli.node.NodeInviteCommand"),
            new Entry(Section.NODES, "node set", "cli.node.NodeSetCommand"),
            new Entry(Section.NODES, "node upgrade", "cli.node.NodeUpgradeCommand"),
            new Entry(Section.NODES, "node drain", "cli.node.NodeDrainCommand"),
            new Entry(Section.NODES, "node pause", "cli.node.NodePauseCommand"),
            new Entry(Section.NODES, "node resume", "cli.node.NodeResumeCommand"),
            new Entry(Section.NODES, "node remove", "cli.node.NodeRemoveCommand"),
            new Entry(Section.NODES, "doctor", "cli.node.DoctorCommand"),
            new Entry(Section.NODES, "agent", "cli.node.AgentCommand"),

            // Users
            new Entry(Section.USERS, "users", "cli.user.UsersCommand"),
            new Entry(Section.USERS, "user add", "cli.user.UserAddCommand"),
            new Entry(Section.USERS, "user set", "cli.user.UserSetCommand"),
            new Entry(Section.USERS, "user invite", "cli.user.UserInviteCommand"),
            new Entry(Section.USERS, "user disable", "cli.user.UserAccessCommand$Disable"),
            new Entry(Section.USERS, "user enable", "cli.user.UserAccessCommand$Enable"),
            new Entry(Section.USERS, "user remove", "cli.user.UserRemoveCommand"),
            new Entry(Section.USERS, "teams", "cli.user.TeamsCommand"),
            new Entry(Section.USERS, "team add", "cli.user.TeamCommand$Add"),
            new Entry(Section.USERS, "team set", "cli.user.TeamCommand$Change"),
            new Entry(Section.USERS, "team remove", "cli.user.TeamCommand$Remove"),
            new Entry(Section.USERS, "login", "cli.user.LoginCommand"),
            new Entry(Section.USERS, "token", "cli.user.TokenCommand"),
            new Entry(Section.USERS, "tokens", "cli.user.TokensCommand"),
            new Entry(Section.USERS, "revoke", "cli.user.RevokeCommand"),
            new Entry(Section.USERS, "usage", "cli.user.UsageCommand"),
            new Entry(Section.USERS, "audit", "cli.user.AuditCommand"),

            // The domain
            new Entry(Section.DOMAIN, "dashboard", "cli.domain.DashboardCommand"),
            new Entry(Section.DOMAIN, "domain start", "cli.domain.DomainStartCommand"),
            new Entry(Section.HIDDEN, "domain admit", "cli.remote.DomainAdmitCommand"),
            new Entry(Section.DOMAIN, "domain status", "cli.domain.DomainStatusCommand"),
            new Entry(Section.DOMAIN, "domain set", "cli.domain.DomainSetCommand"),
            new Entry(Section.DOMAIN, "domain stop", "cli.domain.DomainStopCommand"),
            new Entry(Section.DOMAIN, "domain rotate", "cli.domain.DomainRotateCommand"),
            new Entry(Section.DOMAIN, "domain backup", "cli.domain.DomainBackupCommand"),
            new Entry(Section.DOMAIN, "domain restore", "cli.succession.DomainRestoreCommand"),
            new Entry(Section.DOMAIN, "domain move", "cli.succession.DomainMoveCommand"),
            new Entry(Section.HIDDEN, "domain receive", "cli.succession.DomainReceiveCommand"),
            new Entry(Section.DOMAIN, "domain follow", "cli.succession.DomainFollowCommand"),
            new Entry(Section.DOMAIN, "domain resume", "cli.succession.DomainResumeCommand"),
            new Entry(Section.DOMAIN, "stop", "cli.domain.StopCommand"),

            // Slurm's commands
            new Entry(Section.SLURM, "slurm link", "cli.slurm.LinkCommand"),
            new Entry(Section.SLURM, "sbatch", "cli.slurm.SbatchCommand"),
            new Entry(Section.SLURM, "srun", "cli.slurm.SrunCommand"),
            new Entry(Section.SLURM, "salloc", "cli.slurm.SallocCommand"),
            new Entry(Section.SLURM, "squeue", "cli.slurm.SqueueCommand"),
            new Entry(Section.SLURM, "sacct", "cli.slurm.SacctCommand"),
            new Entry(Section.SLURM, "scancel", "cli.slurm.ScancelCommand"),
            new Entry(Section.SLURM, "sinfo", "cli.slurm.SinfoCommand"),
            new Entry(Section.SLURM, "scontrol", "cli.slurm.ScontrolCommand"),
            new Entry(Section.HIDDEN, "sacctmgr", "cli.slurm.ProbeCommand$Accounts"),
            new Entry(Section.HIDDEN, "sshare", "cli.slurm.ProbeCommand$Shares"),
            new Entry(Section.HIDDEN, "sstat", "cli.slurm.ProbeCommand$Statistics"),
            new Entry(Section.HIDDEN, "slurm node", "cli.slurm.NodeCommand"),
            // Other
            new Entry(Section.OTHER, "completion", "cli.help.CompletionCommand"),
            new Entry(Section.HIDDEN, "complete", "cli.help.CompletionCommand$Candidates"),
            new Entry(Section.OTHER, "version", "cli.help.VersionCommand"),
            new Entry(Section.OTHER, "help", "cli.help.HelpCommand"));

    private Commands() {}

    /** Where the help lists a command. */
    public enum Section {
        JOBS("Run work"),
        POLICIES("Plan"),
        NODES("Nodes"),
        USERS("Users"),
        DOMAIN("The domain"),
        SLURM("Slurm's commands"),
        OTHER("Other"),
        /** Called by programs, so left out of help and completion. */
        HIDDEN("");

        private final String title;

        Section(String title) {
            this.title = title;
        }

        public String title() {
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
