package org.dandori.cli.remote;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Values;
import org.dandori.cli.output.Words;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.dandori.startup.SlurmPools;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code node add --slurm}. */
final class SlurmFlags {
    @Option(
            names = "--slurm",
            order = 700,
            description = "Borrow nodes from Slurm, through HOST if sbatch is not on this machine.")
    boolean chosen;

    @Option(
            names = "--name",
            paramLabel = "NAME",
            order = 701,
            description = "Of the Slurm pool and its group (slurm).")
    @Nullable
    String name;

    @Option(names = "--max", paramLabel = "N", order = 702, description = "Slurm allocations at a time (4).")
    @Nullable
    String most;

    @Option(
            names = "--idle",
            paramLabel = "TIME",
            order = 703,
            description = "Give one back after so long without a task (1m).")
    @Nullable
    String idle;

    @Option(
            names = "--margin",
            paramLabel = "TIME",
            order = 704,
            description = "Move tasks off so long before one ends (2m, or a quarter of a short one).")
    @Nullable
    String margin;

    boolean isChosen() {
        if (!chosen && (name != null || most != null || idle != null || margin != null)) {
            throw new InputException("--name, --max, --idle and --margin go with --slurm");
        }
        return chosen;
    }

    /** @param words perhaps a login host, then sbatch's options */
    int addPool(Context context, List<String> words, String accept, SshFlags ssh)
            throws IOException, InterruptedException {
        SlurmPools.Wish wish = wish(words, accept);
        if (wish.loginHost().isEmpty() && ssh.given()) {
            throw new InputException("the ssh options need a login host: dandori node add --slurm HOST");
        }
        try (Session session = context.connect()) {
            ManagerRequest.Info info = session.call(new ManagerRequest.GetInfo());
            boolean own = context.home().domain().orElseThrow().runsAt(context.home());
            if (!session.welcome().admin()) {
                throw new CommandFailure(Exit.DOMAIN, "only admins may set up a pool");
            }
            String thisHost = own ? "" : info.host().equals(context.home().host()) ? "localhost" : Home.hostName();
            String where = wish.loginHost().isEmpty() ? context.home().host() : wish.loginHost();
            try (StatusLine status = new StatusLine(context, 1)) {
                SlurmPools.add(
                        session.client(),
                        ssh.machines(context, status),
                        wish,
                        thisHost,
                        context.environment(),
                        step -> status.step(where, step));
            } catch (IOException e) {
                throw new CommandFailure(Exit.DOMAIN, where + ": " + e.getMessage());
            }
            if (!own) {
                context.say("The manager submits the pool's jobs as you, so your ~/.ssh/authorized_keys on " + where
                        + " got a key for it. Removing the pool takes that out again.");
            }
            if (info.listen().isEmpty()) {
                context.say("Compute nodes dial the manager, so it now listens on "
                        + session.call(new ManagerRequest.Listen(":0")).listen() + ", for those it has invited.");
            }
        }
        context.say("While tasks wait, the pool " + wish.name() + " borrows up to "
                + Words.count(wish.most(), "allocation") + ", and gives one back after " + Durations.format(wish.idle())
                + " idle. 'dandori node remove " + wish.name() + "' ends that.");
        return Exit.DONE;
    }

    private SlurmPools.Wish wish(List<String> words, String accept) {
        boolean hasHost = !words.isEmpty() && !words.get(0).startsWith("-");
        List<String> options = words.subList(hasHost ? 1 : 0, words.size());
        if (!options.isEmpty() && !options.get(0).startsWith("-")) {
            throw new InputException(
                    "a pool has one login host, so " + Printable.quote(options.get(0)) + " is one too many");
        }
        if (accept.equals("accounts")) {
            throw new InputException("--accept accounts needs root, which a Slurm job does not have");
        }
        return new SlurmPools.Wish(
                Objects.requireNonNullElse(name, "slurm"),
                hasHost ? words.get(0) : "",
                List.copyOf(options),
                Values.parse("--max", Objects.requireNonNullElse(most, "4"), typed -> Numbers.parseWhole(typed, 1)),
                Values.parse("--idle", Objects.requireNonNullElse(idle, "1m"), Values::positiveTime),
                margin == null ? 0 : Values.parse("--margin", margin, Values::positiveTime),
                accept);
    }
}
