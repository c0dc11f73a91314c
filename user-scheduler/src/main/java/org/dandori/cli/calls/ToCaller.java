package org.dandori.cli.calls;

import java.util.List;
import org.dandori.internal.protocol.job.State;

/** A line to the calling program. Answers come in the order of the questions. */
public sealed interface ToCaller {
    /**
     * The first line, unless that is {@link CallsBroken}.
     *
     * @param spool a private folder in which both sides leave contents for each other, under their checksums
     * @param cpus of the nodes that are up
     */
    record CallsOpen(String spool, int cpus) implements ToCaller {}

    /** @param cpus as in {@link CallsOpen} */
    record CallsAccepted(String job, int cpus) implements ToCaller {}

    /** No job was made. */
    record CallsRefused(String message) implements ToCaller {}

    /** @param tasks those that were cancelled, of which nothing more is said */
    record CallsCancelled(List<String> tasks) implements ToCaller {}

    /** A task has been given a node. */
    record CallStarted(String task) implements ToCaller {}

    /**
     * @param reason why it is not done
     * @param value the file of the spool with what it returned, for the caller to delete; empty if there is none
     * @param out the end of what it printed, like {@code errors}
     */
    record CallEnded(String task, State state, String node, String reason, String value, String out, String errors)
            implements ToCaller {}

    /** The last line, when the domain cannot be used. */
    record CallsBroken(String message) implements ToCaller {}
}
