package org.dandori.internal.protocol.node;

/** Whether a node takes new tasks. */
public enum Admission {
    OPEN,
    PAUSED,
    DRAINING,
    DRAINED
}
