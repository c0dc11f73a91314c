package org.dandori.internal.protocol.admin;

import java.util.List;
import org.dandori.internal.json.Ability;
import org.dandori.internal.json.NewerPart;
import org.dandori.internal.protocol.Request;

/** What admins ask to replace the secrets that a domain was founded with. */
public sealed interface RotationRequest<R> extends Request<R>, NewerPart {
    @Override
    default Ability ability() {
        return Ability.ROTATION;
    }

    @Override
    default String options() {
        return "'domain rotate'";
    }

    /**
     * Gives the manager a new key, which the old one vouches for.
     *
     * @param force although it shuts out nodes whose agents cannot follow
     */
    record RotateKey(boolean force) implements RotationRequest<NewKey> {}

    /**
     * @param away the nodes that will follow when they return
     * @param shutOut those whose agents must be upgraded first
     */
    record NewKey(String pin, List<String> away, List<String> shutOut) {}

    /**
     * Replaces the credential in the founder's home.
     *
     * @param needsLogin the caller's home is not that one, so it needs a login of its own if it holds a copy
     */
    record RotateFounder(boolean needsLogin) implements RotationRequest<NewFounder> {}

    /**
     * @param login the token for the caller to use from now on; empty if theirs is still good
     * @param others how many other tokens and logins the founder has
     */
    record NewFounder(String founder, String login, int others) {}
}
