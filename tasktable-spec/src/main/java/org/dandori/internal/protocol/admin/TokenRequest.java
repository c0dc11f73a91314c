package org.dandori.internal.protocol.admin;

import java.util.List;
import org.dandori.internal.json.Ability;
import org.dandori.internal.json.NewerPart;
import org.dandori.internal.protocol.Request;

/** A request about users' credentials, one at a time. */
public sealed interface TokenRequest<R> extends Request<R>, NewerPart {
    @Override
    default Ability ability() {
        return Ability.TOKENS;
    }

    @Override
    default String options() {
        return "tokens with numbers, names or limits";
    }

    /**
     * Any user, for themselves.
     *
     * @param name empty for none
     * @param seconds how long it is good for; 0 for ever
     */
    record MakeToken(String name, double seconds, boolean readOnly) implements TokenRequest<NewToken> {}

    /** @param secret what a caller sends, which the manager does not keep */
    record NewToken(Token token, String secret) {}

    /**
     * Any user for their own, and admins for anyone's.
     *
     * @param user empty for the caller
     */
    record ListTokens(String user, boolean everyone) implements TokenRequest<TokenList>, Request.Reading {}

    /**
     * Oldest first.
     *
     * @param own the number of the one that asked
     */
    record TokenList(List<Token> tokens, long own, double now) {}

    /**
     * Its user, or an admin. The connections and the dashboard's links that rest on it end too.
     *
     * @param user whose it is; empty for the caller's if it is given by name, and for anyone's if by number
     * @param token its number or its name
     */
    record RevokeToken(String user, String token) implements TokenRequest<Token> {}

    /**
     * What is known of a user's credential. A time is 0 if there is none, or if the first release did not note it.
     *
     * @param login it came of an invite, or is the founder's
     */
    record Token(
            long number,
            String user,
            String name,
            boolean login,
            boolean readOnly,
            double created,
            double expires,
            double lastUsed) {
        public boolean hasExpired(double now) {
            return expires > 0 && now >= expires;
        }

        /** Such as {@code token 7}. */
        public String title() {
            return (login ? "login " : "token ") + number;
        }
    }
}
