package org.dandori.cli.user;

import java.io.IOException;
import java.util.Base64;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.cli.Times;
import org.dandori.cli.Values;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.admin.TokenRequest;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Invite;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Print a new token for the HTTP API and metrics.",
            "Without options it can do all that you can, until 'dandori revoke --token' voids it."
        },
        footer = {"TOKEN=$(dandori token)", "dandori token --name prometheus --read-only --expires 90d"})
public final class TokenCommand extends Subcommand {
    private static final double INVITE_SECONDS = 60;

    @Option(names = "--name", paramLabel = "NAME", description = "What 'tokens' and 'revoke' call it.")
    String name = "";

    @Option(names = "--expires", paramLabel = "TIME", description = "How long it is good for. Default: for ever.")
    @Nullable
    String expires;

    @Option(names = "--read-only", description = "It can see what you can, and change nothing.")
    boolean readOnly;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        double seconds = expires == null ? 0 : Values.parse("--expires", expires, Values::positiveTime);
        boolean plain = name.isEmpty() && seconds == 0 && !readOnly;
        try (Session session = context.connect()) {
            if (plain && !Ability.TOKENS.isIn(session.welcome().abilities())) {
                context.out().println(byInvite(session, endpoint(context)));
            } else {
                TokenRequest.NewToken made = session.call(new TokenRequest.MakeToken(name, seconds, readOnly));
                context.out().println(made.secret());
                context.say("This is " + made.token().title() + (readOnly ? ", read-only" : "")
                        + (seconds > 0
                                ? ", good until " + Times.format(made.token().expires())
                                : "")
                        + ". It is not shown again.");
            }
        }
        context.say("Try it: curl -H \"Authorization: Bearer $TOKEN\" " + curlTarget(endpoint(context)) + "/api/v1");
        return Exit.DONE;
    }

    private static Endpoint endpoint(Context context) throws IOException {
        return context.home().domain().orElseThrow().from(context.home()).endpoint();
    }

    /** The only way that the first release's manager knows. */
    private static String byInvite(Session session, Endpoint endpoint) throws IOException, InterruptedException {
        String invite = session.call(new ManagerRequest.InviteUser(session.user(), INVITE_SECONDS, 1))
                .invite();
        Credential credential = Credential.forUser(Invite.parse(invite)).at(endpoint);
        Client.connect(credential).close();
        return credential.token();
    }

    private static String curlTarget(Endpoint endpoint) {
        List<String> network = endpoint.remote().addresses();
        if (network.isEmpty()) {
            return "--unix-socket " + endpoint.addresses().get(0).split(":", 2)[1] + " http://localhost";
        }
        String pin = Base64.getEncoder().encodeToString(Base64.getUrlDecoder().decode(endpoint.pin()));
        return "-k --pinnedpubkey sha256//" + pin + " https://" + network.get(0);
    }
}
