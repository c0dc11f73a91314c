package org.dandori.cli.policy;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dandori.cli.Context;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.TextTable;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.dandori.policy.Decision;
import org.dandori.policy.Forecast;
import org.dandori.policy.Node;
import org.dandori.simulator.Gantt;
import org.dandori.simulator.Span;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** Shows a plan as text, JSON or a chart. */
final class PlanReport {
    private static final int MOST_ROWS = 40;

    private final String policy;
    private final TaskTable table;
    private final List<Node> nodes;
    private final Forecast plan;
    private final List<Decision.Replica> replicas;
    private final double bound;

    /** @param plan with an entry for each task, in the table's order */
    PlanReport(
            String policy,
            TaskTable table,
            List<Node> nodes,
            Forecast plan,
            List<Decision.Replica> replicas,
            double bound) {
        this.policy = policy;
        this.table = table;
        this.nodes = nodes;
        this.plan = plan;
        this.replicas = replicas;
        // The two are sums in different orders, so a plan that meets the bound can differ from it in the last digit.
        this.bound = Math.abs(bound - plan.finish()) <= 1e-9 * bound ? plan.finish() : bound;
    }

    void warnOfTimeouts(Context context) {
        IntStream.range(0, table.tasks().size())
                .filter(i -> table.tasks().get(i).timeout() > 0
                        && seconds(plan.tasks().get(i)) > table.tasks().get(i).timeout())
                .mapToObj(plan.tasks()::get)
                .findFirst()
                .ifPresent(entry -> context.warn("task " + Printable.quote(entry.task()) + " is planned to take "
                        + Durations.format(seconds(entry)) + ", which is past its timeout"));
    }

    void printJson(Context context) throws IOException {
        try (JsonGenerator out = JsonOutput.open(context)) {
            out.writeStartObject();
            out.writeStringField("policy", policy);
            out.writeNumberField("makespan", plan.finish());
            out.writeNumberField("lowerBound", bound);
            out.writeArrayFieldStart("tasks");
            for (Forecast.Entry entry : plan.tasks()) {
                out.writeStartObject();
                out.writeStringField("id", entry.task());
                out.writeStringField("node", entry.nodes().get(0));
                if (entry.nodes().size() > 1) {
                    write(out, "nodes", entry.nodes());
                }
                if (!cards(entry).isEmpty()) {
                    write(out, "gpuModels", entry.gpuModels());
                }
                out.writeNumberField("start", entry.start());
                out.writeNumberField("finish", entry.finish());
                out.writeEndObject();
            }
            out.writeEndArray();
            if (!replicas.isEmpty()) {
                out.writeObjectFieldStart("replicas");
                for (Decision.Replica replica : replicas) {
                    write(out, replica.path(), replica.nodes());
                }
                out.writeEndObject();
            }
            out.writeEndObject();
        }
    }

    private static void write(JsonGenerator out, String field, List<String> names) throws IOException {
        out.writeFieldName(field);
        out.writeArray(names.toArray(String[]::new), 0, names.size());
    }

    /** A small plan task by task, a large one node by node. */
    void print(Context context, boolean all) {
        boolean byTask = all || plan.tasks().size() <= MOST_ROWS;
        (byTask ? byTask() : byNode()).print(context);
        context.out().println();
        if (byTask && !replicas.isEmpty()) {
            TextTable files = new TextTable("FILE", "REPLICAS");
            replicas.forEach(replica -> files.row(replica.path(), String.join(",", replica.nodes())));
            files.print(context);
            context.out().println();
        }
        context.out().println(summary());
        if (!byTask) {
            context.say("--all lists every task, and --chart FILE draws them.");
        }
    }

    void draw(Path file) {
        List<String> names = nodes.stream().map(Node::name).toList();
        try {
            Files.writeString(file, new Gantt(spans(), names).html("A plan for " + table.name(), List.of(summary())));
        } catch (IOException e) {
            throw new InputException("--chart: cannot write " + Printable.quote(file.toString()), e);
        }
    }

    private String summary() {
        int count = plan.tasks().size();
        String gap = plan.finish() <= bound
                ? "No schedule is shorter."
                : String.format(
                        Locale.ROOT,
                        "No schedule is shorter than %s (%.1f%% less).",
                        Durations.format(bound),
                        100 * (1 - bound / plan.finish()));
        return count + (count == 1 ? " task ends after " : " tasks end after ") + Durations.format(plan.finish())
                + " under " + Printable.line(policy) + ". " + gap;
    }

    private TextTable byTask() {
        TextTable rows = new TextTable("TASK", "NODE", "GPU?", "START", "FINISH");
        plan.tasks().stream()
                .sorted(Comparator.comparingDouble(Forecast.Entry::start))
                .forEach(entry -> rows.row(
                        entry.task(),
                        String.join(",", new LinkedHashSet<>(entry.nodes())),
                        cards(entry),
                        Durations.format(entry.start()),
                        Durations.format(entry.finish())));
        return rows;
    }

    /** Such as "2 x T4"; empty where the devices are only counted. */
    private static String cards(Forecast.Entry entry) {
        Map<String, Integer> counts = new LinkedHashMap<>();
        entry.gpuModels().stream()
                .filter(model -> !model.isEmpty())
                .forEach(model -> counts.merge(model, 1, Integer::sum));
        return counts.entrySet().stream()
                .map(model -> (model.getValue() > 1 ? model.getValue() + " x " : "") + model.getKey())
                .collect(Collectors.joining(", "));
    }

    private TextTable byNode() {
        Map<String, List<Span>> spans = spans().stream().collect(Collectors.groupingBy(Span::node));
        TextTable rows = new TextTable("NODE", "SPEED", "CPUS", "TASKS", "BUSY", "ENDS");
        for (Node node : nodes.subList(0, Math.min(MOST_ROWS, nodes.size()))) {
            List<Span> here = spans.getOrDefault(node.name(), List.of());
            double busy = here.stream()
                    .mapToDouble(span -> (span.finish() - span.start()) * span.cpus())
                    .sum();
            rows.row(
                    node.name(),
                    Numbers.format(Math.round(node.speed() * 100) / 100.0),
                    node.capacity().cpus(),
                    here.size(),
                    Math.round(100 * busy / node.capacity().cpus() / plan.finish()) + "%",
                    Durations.format(
                            here.stream().mapToDouble(Span::finish).max().orElse(0)));
        }
        if (nodes.size() > MOST_ROWS) {
            rows.row("and " + (nodes.size() - MOST_ROWS) + " more", "", "", "", "", "");
        }
        return rows;
    }

    private List<Span> spans() {
        Map<String, Integer> cpus = nodes.stream()
                .collect(Collectors.toMap(Node::name, node -> node.capacity().cpus()));
        List<Span> spans = new ArrayList<>();
        for (int i = 0; i < table.tasks().size(); i++) {
            Task task = table.tasks().get(i);
            Forecast.Entry entry = plan.tasks().get(i);
            for (String node : entry.nodes()) {
                spans.add(new Span(
                        table.name(),
                        task.id(),
                        task.kind(),
                        node,
                        task.exclusive() ? cpus.getOrDefault(node, 1) : task.cpus(),
                        entry.start(),
                        entry.start(),
                        entry.finish(),
                        Span.Outcome.DONE,
                        List.of()));
            }
        }
        return spans;
    }

    private static double seconds(Forecast.Entry entry) {
        return entry.finish() - entry.start();
    }
}
