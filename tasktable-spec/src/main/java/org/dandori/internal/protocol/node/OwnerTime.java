package org.dandori.internal.protocol.node;

/**
 * What the owners of machines took back, in CPU-seconds.
 *
 * @param yielded all the CPUs of nodes while they yielded, busy or not; counted for the user who invited the node
 * @param frozen the CPUs of tasks while they stood frozen on such a node
 * @param lost the work of tasks that were stopped there with nothing saved
 */
public record OwnerTime(double yielded, double frozen, double lost) {
    public static final OwnerTime NONE = new OwnerTime(0, 0, 0);

    public OwnerTime plus(OwnerTime more) {
        return new OwnerTime(yielded + more.yielded, frozen + more.frozen, lost + more.lost);
    }
}
