package org.dandori.internal.protocol.terminal;

import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;

/**
 * A channel is two connections to the manager, one of a user and one of an agent, whose bytes the manager passes
 * across unread. Both dial the manager, so a channel reaches every node that is in the domain, by whatever way.
 */
public sealed interface ChannelRequest extends Request.Channel<Done> {
    /** In place of a port's number. */
    int TERMINAL = 0;

    /**
     * From the job's user. A terminal's channel then carries {@link ToTerminal} and {@link FromTerminal}, and a port's
     * one stream of bytes each way.
     */
    record OpenChannel(String job, long run, int port) implements ChannelRequest {}

    /**
     * From the agent that was sent the ticket.
     *
     * @param problem why there is nothing to connect to; empty if there is
     */
    record JoinChannel(long ticket, String problem) implements ChannelRequest {}
}
