package org.dandori.agent.extension;

import java.nio.file.Path;
import org.dandori.internal.protocol.FromAgent;
import org.dandori.internal.protocol.Sample;
import org.dandori.internal.wire.Credential;

/** What an agent offers its extensions. Any thread may call it, and nothing blocks. */
public interface Host {
    /** The node's credential, for further connections to the manager. It holds the node's name. */
    Credential credential();

    /** A folder on local disk that lasts between lives. Other accounts may pass through it, but not list it. */
    Path folder(String name);

    /** Sends a message if the manager is connected now, and says whether it was. It is not repeated. */
    boolean send(FromAgent message);

    /** The latest look at the machine. */
    Sample sample();

    /** Writes a line to the agent's own log. */
    void note(String line);
}
