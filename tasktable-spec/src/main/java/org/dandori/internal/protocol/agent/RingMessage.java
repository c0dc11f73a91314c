package org.dandori.internal.protocol.agent;

import java.util.List;
import org.dandori.policy.Target;

/** What the members of a group's ring tell each other and the manager, which is their supervisor. */
public sealed interface RingMessage {
    /**
     * Stands for a task that wants a node. Only the manager knows which, and it ignores a number that is out of date.
     *
     * @param avoid members that can never run it
     * @param limits when its master reports
     */
    record Token(
            long number, int cpus, long memory, int gpus, boolean exclusive, List<String> avoid, Target.Ring limits) {}

    /** @param key seals what is sent to it, and is known only to the manager and the ring */
    record Member(String name, List<String> addresses, int port, String key) {}

    /** From the manager: listen for laps, and judge by this capacity. With no CPUs, stop. */
    record Enlist(int cpus, long memory, int gpus) implements RingMessage {}

    /** The answer to {@link Enlist}. */
    record Listening(List<String> addresses, int port, String key) implements RingMessage {}

    /**
     * From the manager to a master: the ring, itself first. With no members it is master no longer.
     *
     * @param fresh forget all tokens; those that stand are issued again
     */
    record Form(List<Member> members, boolean fresh) implements RingMessage {}

    /** From the manager to a master: tokens to send round, and those that have started or gone elsewhere. */
    record Issue(List<Token> tokens, List<Long> revoked) implements RingMessage {}

    /** From a master to the manager, when a threshold is passed and when that is over. */
    record Report(boolean overloaded) implements RingMessage {}

    /**
     * Goes from member to member, each taking the tokens that it has room for, and then back to the master.
     *
     * @param route the members still to visit, the receiver first; empty on the way back
     * @param serial 0 for a copy that does not return
     */
    record Lap(long serial, Member master, List<Member> route, List<Token> tokens) implements RingMessage {}

    /** From a member to its master: room has come free, so a lap is worth it now. */
    record Nudge(String member) implements RingMessage {}

    /** From a member to the manager: start this token's task here. */
    record Take(long token) implements RingMessage {}

    /** Ends a {@link Take}. If the task was granted, its start has come first. */
    record Answered(long token) implements RingMessage {}

    /** Asks the manager to carry a lap or a nudge to a member that cannot be reached directly. */
    record Relay(String to, RingMessage message) implements RingMessage {}
}
