package org.dandori.cli.domain;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.cli.Values;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Change the lease, how long ended jobs are kept, fairness, backups, or a counted resource.",
        footer = {
            "dandori domain set --history 90d",
            "dandori domain set --backup-to /nfs/backups --backup-every 1h",
            "dandori domain set --resource matlab=4"
        })
public final class DomainSetCommand extends Subcommand {
    @Option(names = "--lease", paramLabel = "TIME", description = "How long tasks run on without the manager.")
    @Nullable
    String lease;

    @Option(names = "--history", paramLabel = "TIME", description = "How long ended jobs and their logs are kept.")
    @Nullable
    String history;

    @Mixin
    FairnessOptions fairness = new FairnessOptions();

    @Mixin
    ResourceOptions resources = new ResourceOptions();

    @Mixin
    BackupOptions backups = new BackupOptions();

    @Mixin
    MaxTimeOption maxTime = new MaxTimeOption();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (lease == null
                && history == null
                && !resources.isGiven()
                && !fairness.isGiven()
                && !maxTime.isGiven()
                && !backups.isGiven()) {
            throw new InputException(
                    "nothing to set; give --lease, --history, --fair-after, --max-time, --backup-to or --resource");
        }
        DomainRequest.SetDomain request = new DomainRequest.SetDomain(
                Values.optional("--lease", lease, Values::positiveTime),
                Values.optional("--history", history, Values::positiveTime));
        try (Session session = context.connect()) {
            backups.apply(context, session);
            fairness.apply(context, session);
            resources.apply(context, session);
            maxTime.apply(context, session);
            if (lease == null && history == null) {
                return Exit.DONE;
            }
            session.call(request).notes().forEach(context::say);
            DomainRequest.Overview now = session.call(new DomainRequest.GetOverview());
            context.say("The lease is " + Durations.format(now.lease()) + ", and ended jobs are kept for "
                    + Durations.format(now.history()) + ".");
        }
        return Exit.DONE;
    }
}
