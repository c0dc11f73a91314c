package org.dandori.cli.user;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Subcommand;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.text.InputException;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Invite;
import org.dandori.internal.wire.Welcome;
import org.dandori.startup.DomainSettings;
import org.dandori.startup.Stopper;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Join a domain as a user, with an invite from its admin.",
            "From then on your commands go there. 'dandori domain start' returns to a domain of your own, and a bare 'dandori login' comes back."
        },
        footer = {"dandori login dandori_Qm9v...", "dandori login - < invite.txt"})
public final class LoginCommand extends Subcommand {
    private static final int LONGEST_INVITE = 1 << 16;

    @Parameters(
            arity = "0..1",
            paramLabel = "INVITE",
            description = "The invite, or - to read it from standard input, unseen by 'ps'.")
    String text = "";

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (text.isEmpty()) {
            logIn(context, earlier(context.home()));
        } else {
            logIn(
                    context,
                    Invite.parse(
                            text.equals("-")
                                    ? new String(context.in().readNBytes(LONGEST_INVITE), StandardCharsets.UTF_8)
                                    : text));
        }
        return Exit.DONE;
    }

    /** The credential is saved before it is used, so that a lost reply does not waste the invite. */
    public static void logIn(Context context, Invite invite) throws IOException, InterruptedException {
        Path pending = pendingLogin(context.home());
        Credential credential = PrivateFiles.read(pending, Credential.class)
                .filter(earlier -> earlier.invite().equals(invite.secret()))
                .orElseGet(() -> Credential.forUser(invite));
        PrivateFiles.write(pending, credential);
        logIn(context, credential);
    }

    private static void logIn(Context context, Credential credential) throws IOException, InterruptedException {
        Home home = context.home();
        boolean runsDomain = context.connector().process().isPresent();
        if (runsDomain) {
            refuseIfNeeded(context);
        }
        Welcome welcome;
        try (Client client = Client.connect(credential)) {
            welcome = client.welcome();
        }
        Stopper.stopDomain(home);
        Stopper.stopScheduler(home);
        home.record(new RecordedDomain("", credential.welcomed(welcome)));
        Files.deleteIfExists(pendingLogin(home));
        context.say("Logged in as " + welcome.user() + (welcome.admin() ? ", an admin" : "")
                + ". 'dandori nodes' shows what is there.");
        if (runsDomain) {
            context.say("Your private domain is stopped, with its history kept.");
        }
    }

    /** For when the account is about to get a domain of its own, so that a bare 'login' can return. */
    public static void keepLogin(Home home, Optional<RecordedDomain> recorded)
            throws IOException, InterruptedException {
        if (recorded.isPresent() && recorded.get().host().isEmpty()) {
            PrivateFiles.write(earlierLogin(home), recorded.get().credential());
            Stopper.stopScheduler(home);
        }
    }

    private static Path earlierLogin(Home home) {
        return home.shared().resolve("earlier-login.json");
    }

    private static Path pendingLogin(Home home) {
        return home.shared().resolve("pending-login.json");
    }

    private static Credential earlier(Home home) throws IOException {
        return PrivateFiles.read(earlierLogin(home), Credential.class)
                .orElseThrow(() ->
                        new InputException("give the invite that the domain's admin got from 'dandori user add'"));
    }

    /** Refuses to leave a domain that runs here while anyone depends on it. */
    public static void refuseIfNeeded(Context context) throws IOException, InterruptedException {
        if (DomainSettings.read(context.home()).deliberate()) {
            throw new CommandFailure(
                    Exit.DOMAIN,
                    "this account runs a domain here, and is its admin; 'dandori domain stop' first, or set "
                            + Home.VARIABLE + " to log in beside it");
        }
        if (context.call(new DomainRequest.GetOverview()).activeJobs() > 0) {
            throw new CommandFailure(
                    Exit.DOMAIN,
                    "your private domain has jobs that have not ended; wait for them, or 'dandori stop --force' first");
        }
    }
}
