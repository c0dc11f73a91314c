package org.dandori.cli.user;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.TextTable;
import org.dandori.cli.Times;
import org.dandori.cli.output.Words;
import org.dandori.internal.protocol.admin.TokenRequest;
import org.dandori.internal.protocol.admin.TokenRequest.Token;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "List your tokens and logins.",
            "A login is what 'dandori login' keeps on one machine. 'dandori revoke --token' voids one of either."
        },
        footer = {"dandori tokens", "dandori tokens --everyone"})
public final class TokensCommand extends ReportingCommand {
    @Parameters(arity = "0..1", paramLabel = "USER", description = "List this user's instead, if you are an admin.")
    String user = "";

    @Option(names = "--everyone", description = "List every user's, if you are an admin.")
    boolean everyone;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (everyone && !user.isEmpty()) {
            throw new InputException("give either a user or --everyone");
        }
        TokenRequest.TokenList list = context.call(new TokenRequest.ListTokens(user, everyone));
        if (json) {
            JsonOutput.print(context, list.tokens());
            return Exit.DONE;
        }
        TextTable table = new TextTable(">NUMBER", "USER", "KIND", "NAME?", "MADE", "LAST USED", "EXPIRES");
        for (Token token : list.tokens()) {
            table.row(
                    token.number(),
                    token.user(),
                    kind(token, list.own()),
                    token.name(),
                    token.created() == 0 ? "unknown" : Times.format(token.created(), "yyyy-MM-dd HH:mm"),
                    lastUse(token, list.now()),
                    expiry(token, list.now()));
        }
        table.print(context);
        return Exit.DONE;
    }

    private static String kind(Token token, long own) {
        if (token.login()) {
            return token.number() == own ? "this login" : "login";
        }
        return token.readOnly() ? "read-only token" : "token";
    }

    private static String lastUse(Token token, double now) {
        if (token.lastUsed() == 0) {
            return token.created() == 0 ? "unknown" : "never";
        }
        return Words.ago(now - token.lastUsed());
    }

    private static String expiry(Token token, double now) {
        if (token.expires() == 0) {
            return "never";
        }
        return token.hasExpired(now)
                ? "expired " + Words.ago(now - token.expires())
                : "in " + Durations.format(token.expires() - now);
    }
}
