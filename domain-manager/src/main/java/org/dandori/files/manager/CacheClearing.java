package org.dandori.files.manager;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.files.ContentStore;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;

/** Frees what the manager's cache and the nodes' hold of one user's files. */
record CacheClearing(ManagerContext manager, ContentStore store, NodeOrders orders) {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    FileRequest.Cleared clear(Call call, FileRequest.ClearCaches request) throws IOException {
        String user = call.name();
        Set<String> up = manager.query(domain -> domain.files().ofUser(user, "", "", ""))
                .sites()
                .keySet();
        List<FileRequest.ClearedCache> passedOver = new ArrayList<>();
        Map<String, NodeOrders.Pending> asked = new LinkedHashMap<>();
        for (NodeStatus node :
                manager.ask(call.caller(), new DomainRequest.ListNodes()).nodes()) {
            if (!node.up()) {
                passedOver.add(new FileRequest.ClearedCache(node.name(), 0, "it is down"));
            } else if (!node.inventory().can(Ability.CLEAN)) {
                passedOver.add(new FileRequest.ClearedCache(node.name(), 0, "its agent is too old"));
            } else if (up.contains(node.name())) {
                asked.put(
                        node.name(),
                        orders.give(
                                node.name(),
                                ticket -> new FileOrder.Clear(ticket, user, request.dryRun(), request.unfetched())));
            }
        }
        List<FileRequest.ClearedCache> caches = new ArrayList<>();
        caches.add(new FileRequest.ClearedCache("", store.clear(user, Set.of(), request.dryRun()), ""));
        asked.forEach((node, pending) -> {
            FileRequest.Answer answer = pending.await(PATIENCE);
            caches.add(new FileRequest.ClearedCache(node, answer.freed(), answer.problem()));
        });
        caches.addAll(passedOver);
        return new FileRequest.Cleared(caches);
    }
}
