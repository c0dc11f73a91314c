package org.dandori.internal.protocol.job;

import java.util.List;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;
import org.jspecify.annotations.Nullable;

/** How rank 0 of a task has commands run by the other ranks, in place of logging in to their nodes. */
public sealed interface RankRequest<R> extends Request<R> {
    /** @param id differs from that of the rank's last order */
    record Order(int rank, String id, String script) {}

    /** From rank 0: the latest order for each rank. The manager keeps them in memory, so they are posted repeatedly. */
    record PostOrders(List<Order> orders) implements RankRequest<Done> {}

    /**
     * From another rank, which has carried out {@code last}: waits a few seconds for a new order, or for the end of rank
     * 0. From rank 0: asks which orders have been carried out.
     */
    record AwaitOrder(String last) implements RankRequest<NextOrder> {}

    /**
     * With neither an order nor an end, ask again.
     *
     * @param finished for rank 0, the id of the order that each rank last carried out
     */
    record NextOrder(@Nullable Order order, boolean ended, List<String> finished) {}
}
