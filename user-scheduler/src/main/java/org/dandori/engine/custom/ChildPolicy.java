package org.dandori.engine.custom;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.dandori.engine.ExternalPolicy;
import org.dandori.engine.PolicyFailure;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.text.Printable;
import org.dandori.policy.Budget;
import org.dandori.policy.Changes;
import org.dandori.policy.Decision;
import org.dandori.policy.Forecast;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.jspecify.annotations.Nullable;

/** The scheduler's end of a custom policy: sends it what has changed, answers its questions, and reads its decision. */
final class ChildPolicy implements ExternalPolicy {
    private static final double COMPILE_SECONDS = 60;
    private static final double SECONDS_PER_TASK = 2e-4;
    private static final double SECONDS_PER_STEP = 0.01;
    private static final ObjectMapper TREES = new ObjectMapper();
    /** The source file that was compiled last, so that a run of jobs or seeds compiles it once. */
    private static final AtomicReference<Compiled> COMPILED = new AtomicReference<>(new Compiled("", Map.of()));

    private final ChildProcess child;
    private final @Nullable Path java;
    private final Map<String, String> parameters;
    private final double patience;
    private Map<String, Node> toldNodes = Map.of();
    private List<Node> toldList = List.of();
    private boolean started;

    private record Compiled(String source, Map<String, byte[]> classes) {}

    /** @param java the source file or jar, if the child is a {@link JavaHost} */
    ChildPolicy(ChildProcess child, @Nullable Path java, Map<String, String> parameters, double patience) {
        this.child = child;
        this.java = java;
        this.parameters = parameters;
        this.patience = patience;
    }

    @Override
    public Decision decide(JobView job) {
        try {
            if (!started) {
                started = true;
                child.start();
                if (java != null) {
                    load(java);
                }
            }
            Budget budget = job.budget();
            double searching = budget.amount() * (budget.kind() == Budget.Kind.STEPS ? SECONDS_PER_STEP : 1);
            byte[] call = Json.completeBytes(call(job), Lines.Call.class);
            double limit = patience + Math.floor(searching + job.tasks().size() * SECONDS_PER_TASK);
            return child.within(limit, () -> converse(call, job));
        } catch (PolicyFailure e) {
            close();
            throw e;
        }
    }

    private void load(Path file) {
        try {
            String source = file.toString().endsWith(".java") ? new String(Files.readAllBytes(file), UTF_8) : "";
            Compiled last = requireNonNull(COMPILED.get());
            Lines.Load load = new Lines.Load(
                    file.toString(), parameters, last.source().equals(source) ? last.classes() : Map.of());
            Lines.Loaded loaded = Json.read(
                    child.within(COMPILE_SECONDS, () -> {
                        child.send(Json.bytes(load));
                        return child.receive();
                    }),
                    Lines.Loaded.class);
            if (!loaded.error().isEmpty()) {
                throw new PolicyFailure(loaded.error());
            }
            if (!loaded.classes().isEmpty()) {
                COMPILED.set(new Compiled(source, loaded.classes()));
            }
        } catch (IOException e) {
            throw new PolicyFailure("it cannot be loaded: " + e, e);
        }
    }

    private Lines.Call call(JobView job) {
        Changes changes = job.changes();
        List<Node> different = List.of();
        List<String> gone = List.of();
        if (!toldList.equals(job.nodes())) {
            Map<String, Node> before = toldNodes;
            Map<String, Node> present = new LinkedHashMap<>();
            job.nodes().forEach(node -> present.put(node.name(), node));
            different = job.nodes().stream()
                    .filter(node -> !node.equals(before.get(node.name())))
                    .toList();
            gone = before.keySet().stream()
                    .filter(name -> !present.containsKey(name))
                    .toList();
            toldNodes = present;
            toldList = List.copyOf(job.nodes());
        }
        List<Lines.TaskLine> tasks = Stream.concat(
                        changes.changed().stream().map(task -> Lines.TaskLine.of(task, false)),
                        changes.added().stream().map(task -> Lines.TaskLine.of(task, true)))
                .toList();
        return new Lines.Call(
                job.id(),
                job.now(),
                changes.first(),
                parameters,
                job.seed(),
                job.maxRunning(),
                new Lines.Allowance(job.budget().kind(), job.budget().amount()),
                different,
                gone,
                tasks,
                changes.nodes(),
                changes.estimates(),
                job.estimates().prefetches());
    }

    private Decision converse(byte[] call, JobView job) {
        child.send(call);
        while (true) {
            byte[] line = child.receive();
            try {
                JsonNode tree = TREES.readTree(line);
                if (!tree.isObject()) {
                    throw new IllegalArgumentException("it is not a JSON object");
                }
                if (!tree.has("ask")) {
                    return decision(tree, line);
                }
                requireKnownFields(tree, Lines.Question.class);
                Record reply = PolicyQuestions.reply(Json.read(line, Lines.Question.class), job);
                child.send(Json.completeBytes(reply, reply.getClass()));
            } catch (JsonProcessingException e) {
                throw nonsense(line, "it is not JSON; print anything else on standard error", e);
            } catch (IOException | IllegalArgumentException | NoSuchElementException e) {
                throw nonsense(line, String.valueOf(e.getMessage()), e);
            }
        }
    }

    private static Decision decision(JsonNode tree, byte[] line) throws IOException {
        requireKnownFields(tree, Lines.Answer.class);
        tree.path("claims").forEach(claim -> requireKnownFields(claim, FromScheduler.Wish.class));
        tree.path("replicas").forEach(replica -> requireKnownFields(replica, Decision.Replica.class));
        requireKnownFields(tree.path("forecast"), Forecast.class);
        tree.path("forecast").path("tasks").forEach(entry -> requireKnownFields(entry, Forecast.Entry.class));
        Lines.Answer answer = Json.read(line, Lines.Answer.class);
        if (answer.error() != null) {
            throw new PolicyFailure(answer.error());
        }
        for (FromScheduler.Wish claim : answer.claims()) {
            if (!claim.nodes().isEmpty() && !claim.group().isEmpty()) {
                throw new IllegalArgumentException("a claim names nodes or a group, not both");
            }
        }
        return answer.toDecision();
    }

    // A misspelt "nodes" would otherwise mean any node.
    private static void requireKnownFields(JsonNode object, Class<? extends Record> type) {
        List<String> known = FIELDS.get(type);
        object.fieldNames().forEachRemaining(name -> {
            if (!known.contains(name)) {
                throw new IllegalArgumentException(
                        "the field " + Printable.quote(name) + " is none of " + String.join(", ", known));
            }
        });
    }

    private static final ClassValue<List<String>> FIELDS = new ClassValue<>() {
        @Override
        protected List<String> computeValue(Class<?> type) {
            return Arrays.stream(type.getRecordComponents())
                    .map(RecordComponent::getName)
                    .toList();
        }
    };

    private static PolicyFailure nonsense(byte[] line, String fault, Exception cause) {
        String beginning = new String(line, 0, Math.min(line.length, 400), UTF_8);
        return new PolicyFailure(
                "it answered " + Printable.shorten(Printable.line(beginning), 100) + ": " + fault, cause);
    }

    @Override
    public void close() {
        child.kill("it was stopped");
    }
}
