package org.dandori.cli.user;

import java.io.IOException;
import java.util.Base64;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Invite;
import picocli.CommandLine.Command;

@Command(
        description = {
            "Print a new token for the HTTP API and metrics.",
            "It can do all that you can, until 'dandori revoke' voids it."
        },
        footer = "TOKEN=$(dandori token)")
public final class TokenCommand extends Subcommand {
    private static final double INVITE_SECONDS = 60;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            String invite = session.call(new ManagerRequest.InviteUser(session.user(), INVITE_SECONDS, 1))
                    .invite();
            Endpoint endpoint =
                    context.home().domain().orElseThrow().from(context.home()).endpoint();
            Credential credential = Credential.forUser(Invite.parse(invite)).at(endpoint);
            Client.connect(credential).close();
            context.out().println(credential.token());
            context.say("Try it: curl -H \"Authorization: Bearer $TOKEN\" " + curlTarget(endpoint) + "/api/v1");
        }
        return Exit.DONE;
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
