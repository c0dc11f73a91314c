package org.dandori.cli.slurm;

import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.Options;
import picocli.CommandLine.Command;

/** Commands that clients call to learn of accounts and statistics. There are none, and an empty answer says so. */
public abstract class ProbeCommand extends SlurmCommand {
    ProbeCommand(String name) {
        super(name);
    }

    @Override
    final Options parse(List<String> words) {
        Options options = new Options();
        if (words.contains("--version") || words.contains("-V")) {
            options.add("version", "");
        }
        return options;
    }

    @Override
    int run(Context context, Controller controller, Options options) {
        return Exit.DONE;
    }

    @Command(
            description = "List Slurm's accounts, of which a domain has none.",
            footer = "dandori sacctmgr -n list user")
    public static final class Accounts extends ProbeCommand {
        public Accounts() {
            super("sacctmgr");
        }

        @Override
        int run(Context context, Controller controller, Options options) {
            if (!arguments.contains("list") && !arguments.contains("show")) {
                throw new SlurmFailure("a domain has no accounts to change; 'dandori user' sets its users");
            }
            return Exit.DONE;
        }
    }

    @Command(
            description = "List the shares of Slurm's accounts, of which a domain has none.",
            footer = "dandori sshare")
    public static final class Shares extends ProbeCommand {
        public Shares() {
            super("sshare");
        }
    }

    @Command(
            description = "List the statistics of running steps, which are known only once the job has ended.",
            footer = "dandori sstat -j 12")
    public static final class Statistics extends ProbeCommand {
        public Statistics() {
            super("sstat");
        }
    }
}
