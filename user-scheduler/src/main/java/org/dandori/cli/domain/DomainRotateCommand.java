package org.dandori.cli.domain;

import java.io.IOException;
import java.util.Base64;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.cli.output.Words;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.admin.RotationRequest;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Replace the manager's key and the founder's credential.",
            "Tasks go on. Nodes and users follow by themselves, also those that are off now."
        },
        footer = {"dandori domain rotate", "dandori domain rotate --founder"})
public final class DomainRotateCommand extends Subcommand {
    @Option(names = "--key", description = "Only the manager's key.")
    boolean key;

    @Option(names = "--founder", description = "Only the credential in the founder's home.")
    boolean founder;

    @Option(names = "--force", description = "Replace the key although first-release agents are then shut out.")
    boolean force;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (key || !founder) {
            report(context, context.call(new RotationRequest.RotateKey(force)));
        }
        if (founder || !key) {
            rotateFounder(context);
        } else {
            // A connection is what makes this account forget the old key.
            context.call(new ManagerRequest.GetInfo());
        }
        context.say("Take a new backup now: restoring an earlier one would bring back what was replaced.");
        return Exit.DONE;
    }

    private static void report(Context context, RotationRequest.NewKey made) {
        context.say("The manager has a new key. For curl: --pinnedpubkey sha256//"
                + Base64.getEncoder().encodeToString(Base64.getUrlDecoder().decode(made.pin())));
        context.say("Users follow at their next command. Commands of the first release cannot: they are refused"
                + " until they are upgraded, or log in with a new invite.");
        if (!made.away().isEmpty()) {
            context.say("These nodes are down, and follow when they return: " + String.join(", ", made.away()));
        }
        if (!made.shutOut().isEmpty()) {
            context.warn("these nodes are shut out until their agents are upgraded on the machines themselves, or by"
                    + " 'dandori node add': " + String.join(", ", made.shutOut()));
        }
    }

    private static void rotateFounder(Context context) throws IOException, InterruptedException {
        Home home = context.home();
        try (Session session = context.connect()) {
            session.welcome();
            RecordedDomain recorded = home.domain().orElseThrow();
            RotationRequest.NewFounder made = session.call(
                    new RotationRequest.RotateFounder(recorded.host().isEmpty()));
            if (!made.login().isEmpty()) {
                home.record(new RecordedDomain("", recorded.credential().withToken(made.login())));
            }
            context.say(
                    "The founder, " + made.founder() + ", has a new credential, and copies of the old one are void.");
            if (made.others() > 0) {
                context.say("They also have " + Words.count(made.others(), "other credential")
                        + ". If the old one leaked, look through 'dandori tokens " + made.founder()
                        + "' and 'dandori audit'.");
            }
        }
    }
}
