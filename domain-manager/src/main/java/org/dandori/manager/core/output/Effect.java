package org.dandori.manager.core.output;

import java.util.List;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.claims.ToScheduler;

/** What the driver must do, in order, once the changes that came with it are committed. */
public sealed interface Effect {
    /**
     * Which contents may not be evicted. It comes before the commit's other effects.
     *
     * @param whole nothing but {@code added} is pinned
     */
    record Pinned(boolean whole, List<Pin.Content> added, List<Pin.Content> removed) implements Effect {}

    /** A message for an agent. */
    record TellAgent(long session, ToAgent message) implements Effect {}

    /** A message for a scheduler. */
    record TellScheduler(long session, ToScheduler message) implements Effect {}

    /** Send what is queued, then hang up. The core has forgotten the session. */
    record Close(long session, String reason) implements Effect {}

    /** The answer to a request, of the type that the request names. */
    record Reply(long ticket, Object value) implements Effect {}

    /** A request changed nothing. */
    record Refuse(long ticket, Refusal refusal) implements Effect {}

    /** The request needs an ended job: send {@link Event.Loaded} and, straight after it, the same request again. */
    record Load(long ticket, String job) implements Effect {}

    /** The job has ended; a retry may open it again. */
    record JobEnded(String job) implements Effect {}

    /** The job has left the history, so its logs and files can go. */
    record JobPruned(String job) implements Effect {}

    /** The node is gone for good. */
    record NodeRemoved(String node) implements Effect {}

    /** The user is gone for good. */
    record UserRemoved(String user) implements Effect {}

    /** The user may not connect until further notice. */
    record UserDisabled(String user) implements Effect {}

    /** A removed user's name goes to someone else, who must find none of their files. */
    record NameFreed(String user) implements Effect {}
    /** The core needs to be told which build the manager is. */
    record BuildWanted() implements Effect {}

    /** A line for the manager's log. */
    record Notice(String text) implements Effect {}
}
