package org.dandori.agent.ring;

import org.dandori.internal.protocol.agent.RingMessage;
import org.dandori.internal.protocol.node.Sample;

/** All that a ring's node can do and see. Every call, and every action passed in, runs on the node's one thread. */
public interface RingHost {
    String name();

    Sample sample();

    /** Dropped while the manager is away, which forms the ring anew when it is back. */
    void toManager(RingMessage message);

    void toMember(RingMessage.Member member, RingMessage message, Runnable ifUnreachable);

    void after(double seconds, Runnable action);

    /** Begins to listen for other members, if it does not yet. */
    RingMessage.Listening listen();

    void stopListening();
}
