package org.dandori.manager.server.http;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.server.loop.CoreLoop;
import org.dandori.manager.server.service.ManagerContext;

/** The domain's figures for Prometheus, taken afresh at each scrape and through the routes, as the caller may see them. */
final class Metrics {
    static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    private Metrics() {}

    static String scrape(ManagerContext manager, CoreLoop core, Caller caller) throws IOException {
        Metrics metrics = new Metrics();
        try {
            metrics.domain(manager.call(caller, new DomainRequest.GetOverview()));
            metrics.manager(manager.call(caller, new ManagerRequest.GetInfo()), core);
            manager.call(caller, new DomainRequest.ListNodes()).nodes().forEach(metrics::node);
            manager.call(caller, new DomainRequest.ListUsers()).users().forEach(metrics::user);
            return metrics.registry.scrape();
        } finally {
            metrics.registry.close();
        }
    }

    private void domain(DomainRequest.Overview overview) {
        gauge("nodes", "Nodes by state", overview.nodesUp(), "state", "up");
        gauge("nodes", "Nodes by state", overview.nodes() - overview.nodesUp(), "state", "down");
        gauge("cpus", "CPUs on nodes that are up", overview.cpus());
        gauge("cpus.used", "CPUs granted to tasks", overview.usedCpus());
        gauge("jobs.active", "Jobs that have not ended", overview.activeJobs());
        gauge("tasks", "Tasks by state", overview.runningTasks(), "state", "running");
        gauge("tasks", "Tasks by state", overview.waitingTasks(), "state", "waiting");
        gauge("tasks", "Tasks by state", overview.suspendedTasks(), "state", "suspended");
        counter("starts", "Runs started since the manager did", overview.starts());
    }

    private void manager(ManagerRequest.Info info, CoreLoop core) {
        gauge("start.time.seconds", "When the manager started", info.started());
        gauge("connections", "Open connections", info.connections());
        gauge("store.bytes", "Size of the store", info.storeBytes());
        gauge("disk.free.bytes", "Free space on the store's disk", info.freeBytes());
        gauge(
                "heap.used.bytes",
                "The manager's heap in use",
                Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
        counter("commits", "Transactions committed by the core", core.commits());
        counter("events", "Events handled by the core", core.events());
    }

    private void node(NodeStatus node) {
        String[] labels = {"node", node.name(), "group", node.group()};
        gauge("node.up", "Whether its agent is connected", node.up() ? 1 : 0, labels);
        gauge("node.open", "Whether it takes new tasks", node.admission() == Admission.OPEN ? 1 : 0, labels);
        gauge("node.owner.active", "Whether someone is at it", node.sample().ownerActive() ? 1 : 0, labels);
        gauge("node.cpus", "CPUs that it offers", node.inventory().cpus(), labels);
        gauge("node.cpus.used", "CPUs granted to tasks", node.usedCpus(), labels);
        gauge("node.load", "CPUs kept busy by other programs", node.sample().load(), labels);
        gauge("node.speed", "Speed of one CPU", node.speed(), labels);
    }

    private void user(DomainRequest.UserStatus user) {
        String name = user.profile().name();
        gauge("user.cpus", "CPUs that their tasks hold", user.cpus(), "user", name);
        gauge("user.share", "Their part of recent use, from 0 to 1", user.share(), "user", name);
        gauge("user.tasks", "Their tasks by state", user.running(), "user", name, "state", "running");
        gauge("user.tasks", "Their tasks by state", user.waiting(), "user", name, "state", "waiting");
        gauge("user.tasks", "Their tasks by state", user.suspended(), "user", name, "state", "suspended");
    }

    private void gauge(String name, String help, Number value, String... labels) {
        Gauge.builder("dandori." + name, () -> value)
                .description(help)
                .tags(labels)
                .register(registry);
    }

    private void counter(String name, String help, long value) {
        Counter.builder("dandori." + name).description(help).register(registry).increment((double) value);
    }
}
