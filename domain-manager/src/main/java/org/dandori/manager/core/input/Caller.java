package org.dandori.manager.core.input;

/** Who asks, as the server has authenticated them. */
public sealed interface Caller {
    /** A person's command. */
    record OfUser(String name) implements Caller {}

    /** An agent, or a command at its machine. */
    record OfNode(String name) implements Caller {}

    /** A running task. It reaches its own job only, and only while its run lasts. */
    record OfTask(String node, String job, long run) implements Caller {}
}
