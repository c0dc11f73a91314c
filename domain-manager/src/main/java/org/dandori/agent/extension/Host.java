package org.dandori.agent.extension;

import java.io.IOException;
import java.nio.file.Path;
import org.dandori.agent.process.Account;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.internal.wire.Credential;
import org.jspecify.annotations.Nullable;

/** What an agent offers its extensions. Any thread may call it, and nothing blocks unless it says so. */
public interface Host {
    /** The node's credential, for further connections to the manager. It holds the node's name. */
    Credential credential();

    /** A folder on local disk that lasts between lives. Other accounts may pass through it, but not list it. */
    Path folder(String name);

    /** Sends a message if the manager is connected now, and says whether it was. It is not repeated. */
    boolean send(FromAgent message);

    /** The latest look at the machine. */
    Sample sample();

    /**
     * Applies the node's {@code --accept} rule to a user. This one may block.
     *
     * @return the account to act as; null for the agent's own
     */
    @Nullable
    Account admit(String user, String account) throws RunException;

    /** Removes a user's unpacked images, and says how large they are. This one may block. */
    default long clearImages(String user, boolean dryRun) throws IOException {
        return 0;
    }

    /** Whether this build has taken the agent over from another, so that what lies in its folders is still in use. */
    boolean hasTakenOver();

    /** Writes a line to the agent's own log. */
    void note(String line);
}
