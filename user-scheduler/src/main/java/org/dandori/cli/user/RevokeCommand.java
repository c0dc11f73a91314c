package org.dandori.cli.user;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Subcommand;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.admin.TokenRequest;
import org.dandori.internal.text.InputException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Void one token, or all of a user's credentials and invites, and cut their connections.",
            "Their jobs go on, and 'dandori user invite' lets them in again. 'node remove' does the same for a node."
        },
        footer = {"dandori revoke --token 7", "dandori revoke ana", "dandori revoke --invites"})
public final class RevokeCommand extends Subcommand {
    @Parameters(arity = "0..1", paramLabel = "USER", description = "Yourself, or anyone if you are an admin.")
    @Nullable
    String user;

    @Option(
            names = "--invites",
            description = "Instead, void every invite that is still open, for nodes and users alike.")
    boolean invites;

    @Option(
            names = "--token",
            paramLabel = "N",
            description = "Void only this token or login, by its number or its name in 'dandori tokens'.")
    @Nullable
    String token;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (invites == (user != null || token != null)) {
            throw new InputException("give either a user, --token or --invites");
        }
        if (token != null) {
            TokenRequest.Token revoked = context.call(new TokenRequest.RevokeToken(user == null ? "" : user, token));
            context.say("Revoked " + revoked.user() + "'s " + revoked.title()
                    + (revoked.name().isEmpty() ? "" : " (" + revoked.name() + ")") + ".");
            return Exit.DONE;
        }
        ManagerRequest.Revoked revoked =
                context.call(user == null ? new ManagerRequest.RevokeInvites() : new ManagerRequest.RevokeUser(user));
        context.say("Revoked " + (invites ? "" : count(revoked.credentials(), "credential") + " and ")
                + count(revoked.invites(), "invite") + ".");
        return Exit.DONE;
    }

    private static String count(int number, String thing) {
        return number + " " + thing + (number == 1 ? "" : "s");
    }
}
