package org.dandori.simulator;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.engine.custom.PolicyChoice;
import org.dandori.internal.format.TableReader;
import org.dandori.internal.format.value.Document;
import org.dandori.internal.format.value.Value;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.dandori.planning.DescribedDomain;
import org.dandori.planning.DomainFile;
import org.dandori.planning.WfFormat;
import org.dandori.policy.Node;
import org.dandori.table.TaskTable;
import org.jspecify.annotations.Nullable;

/**
 * Reads a scenario, as docs/writing-policies/simulator.md describes it. Every fault in one is an {@link
 * InputException}.
 */
public final class ScenarioFile {
    private static final int MOST_JOBS = 100_000;
    private static final long MOST_TASKS = 5_000_000;
    private static final int LARGEST_SCENARIO = 8 << 20;

    private final Path folder;
    private final TableReader tables;
    private final Map<Path, TaskTable> read = new HashMap<>();
    private long jobs;
    private long tasks;

    private enum What {
        FAIL,
        OWNER,
        SLOW,
        DRAIN,
        JOIN
    }

    private ScenarioFile(Path folder, TableReader tables) {
        this.folder = folder;
        this.tables = tables;
    }

    /** Whether the file is a scenario, and not a table or a recorded workflow. */
    public static boolean isOne(Path file) {
        if (!file.toString().toLowerCase(Locale.ROOT).matches(".*\\.(json|ya?ml)")
                || file.toFile().length() > LARGEST_SCENARIO) {
            return false;
        }
        Value top = Document.read(file);
        return top.isMap()
                && Stream.of("jobs", "domain", "nodes", "events")
                        .anyMatch(key -> top.find(key).isPresent());
    }

    /** A task table in any form, or a WfFormat file. */
    public static TaskTable table(Path file, TableReader tables) {
        return isRecording(file) ? WfFormat.read(file) : tables.read(file).table();
    }

    // By streaming, since a table of a million tasks is too large to hold as a tree.
    private static boolean isRecording(Path file) {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (JsonParser in = new JsonFactory().createParser(file.toFile())) {
            boolean object = in.nextToken() == JsonToken.START_OBJECT;
            for (String key; object && (key = in.nextFieldName()) != null && !key.equals("tasks"); ) {
                if (key.equals("workflow")) {
                    return true;
                }
                in.nextToken();
                in.skipChildren();
            }
            return false;
        } catch (IOException notJson) {
            return false;
        }
    }

    /** @param instead the domain to use in place of the file's, if any */
    public static Scenario read(Path file, TableReader tables, @Nullable DescribedDomain instead) {
        return new ScenarioFile(file.toAbsolutePath().resolveSibling(""), tables)
                .scenario(Document.read(file), instead);
    }

    private Scenario scenario(Value top, @Nullable DescribedDomain instead) {
        top.only(
                "domain",
                "nodes",
                "links",
                "prefetch",
                "resources",
                "users",
                "jobs",
                "events",
                "speedError",
                "owners",
                "lease",
                "policies");
        DescribedDomain domain = instead != null ? instead : domain(top);
        Map<String, UserProfile> users = new LinkedHashMap<>();
        for (Value entry : list(top, "users")) {
            UserProfile user = user(entry);
            if (users.put(user.name(), user) != null) {
                throw entry.error("there is already a user named " + Printable.quote(user.name()));
            }
        }
        List<Scenario.Workload> workloads = top.get("jobs").items().stream()
                .map(entry -> workload(entry, users.keySet()))
                .toList();
        if (workloads.isEmpty()) {
            throw top.get("jobs").error("a scenario needs at least one job");
        }
        return new Scenario(
                domain,
                List.copyOf(users.values()),
                workloads,
                list(top, "events").stream()
                        .map(entry -> happening(entry, domain))
                        .toList(),
                top.find("speedError").map(value -> value.number(1)).orElse(1.0),
                top.find("owners").map(ScenarioFile::rules).orElse(OwnerRules.DEFAULTS),
                top.find("lease").map(ScenarioFile::positive).orElse(RunConditions.USUAL_LEASE),
                list(top, "policies").stream().map(this::policy).toList());
    }

    private static List<Value> list(Value map, String key) {
        return map.find(key).map(Value::items).orElse(List.of());
    }

    private DescribedDomain domain(Value top) {
        Optional<Value> file = top.find("domain");
        if (file.isEmpty()) {
            if (top.find("nodes").isEmpty()) {
                throw top.error("a scenario needs 'nodes', or 'domain' with the name of a domain file");
            }
            return DomainFile.from(top);
        }
        if (Stream.of("nodes", "links", "prefetch", "resources")
                .anyMatch(key -> top.find(key).isPresent())) {
            throw file.get().error("give either 'domain' or 'nodes', 'links', 'prefetch' and 'resources', not both");
        }
        return file.get().isMap()
                ? DomainFile.from(file.get().only("nodes", "links", "prefetch", "resources"))
                : file.get().as(name -> DomainFile.read(folder.resolve(name).normalize()));
    }

    private static UserProfile user(Value entry) {
        String name = entry.only("name", "priority", "maxCpus", "maxMemory", "maxGpus")
                .get("name")
                .text();
        return new UserProfile(
                name,
                name,
                false,
                entry.find("priority")
                        .map(value -> value.whole(Integer.MIN_VALUE))
                        .orElse(0),
                entry.find("maxCpus").map(value -> value.whole(0)).orElse(null),
                entry.find("maxMemory").map(Value::size).orElse(null),
                entry.find("maxGpus").map(value -> value.whole(0)).orElse(null));
    }

    private Scenario.Workload workload(Value entry, Set<String> users) {
        entry.only(
                "table",
                "user",
                "at",
                "count",
                "every",
                "policy",
                "maxRunning",
                "workError",
                "hideWork",
                "replicas",
                "staged");
        TaskTable table = entry.get("table")
                .as(name -> read.computeIfAbsent(folder.resolve(name).normalize(), file -> table(file, tables)));
        String user = entry.find("user").map(Value::text).orElse(RunConditions.USER);
        if (!users.isEmpty() && entry.find("user").isPresent() && !users.contains(user)) {
            throw entry.get("user").error(Printable.quote(user) + " is not under 'users'" + Nearest.hint(user, users));
        }
        int count = entry.find("count").map(value -> value.whole(1)).orElse(1);
        jobs += count;
        tasks += (long) count * table.tasks().size();
        if (jobs > MOST_JOBS || tasks > MOST_TASKS) {
            throw entry.error("a scenario has at most " + MOST_JOBS + " jobs and " + MOST_TASKS + " tasks");
        }
        refuse(entry, "every", entry.find("count").isEmpty(), "needs 'count', the number of submissions");
        boolean hidden = entry.find("hideWork").map(Value::flag).orElse(false);
        refuse(entry, "workError", hidden, "means nothing where the work is hidden");
        return new Scenario.Workload(
                table,
                user,
                entry.find("at").map(Value::seconds).orElse(0.0),
                count,
                entry.find("every").map(Value::seconds).orElse(0.0),
                entry.find("policy").map(this::policy).orElse(""),
                entry.find("maxRunning").map(value -> value.whole(1)).orElse(0),
                entry.find("workError").map(value -> value.number(1)).orElse(1.0),
                hidden,
                entry.find("replicas").map(value -> value.whole(1)).orElse(0),
                entry.find("staged").map(Value::flag).orElse(false));
    }

    private String policy(Value value) {
        return value.as(typed -> PolicyChoice.resolve(typed, folder));
    }

    private static Scenario.Happening happening(Value entry, DescribedDomain domain) {
        What what = entry.only("what", "nodes", "at", "every", "for", "factor")
                .get("what")
                .choice(What.class);
        refuse(entry, "factor", what != What.SLOW, "belongs to 'slow' only");
        refuse(entry, "every", what == What.JOIN, "a node joins once; use 'fail' for one that comes and goes");
        refuse(entry, "for", what == What.JOIN, "a node that joins stays; add a 'drain' or a 'fail' to take it away");
        double gap = entry.find("every").map(ScenarioFile::positive).orElse(0.0);
        return new Scenario.Happening(
                nodes(entry, domain),
                what == What.JOIN ? null : RunConditions.Incident.Kind.valueOf(what.name()),
                gap > 0
                        ? entry.find("at").map(Value::seconds).orElse(0.0)
                        : entry.get("at").seconds(),
                gap,
                gap > 0
                        ? positive(entry.get("for"))
                        : entry.find("for").map(ScenarioFile::positive).orElse(Double.POSITIVE_INFINITY),
                what == What.SLOW ? entry.get("factor").number(1) : 1);
    }

    private static Set<String> nodes(Value entry, DescribedDomain domain) {
        List<String> names = domain.nodes().stream().map(Node::name).toList();
        if (entry.find("nodes").isEmpty()) {
            return Set.copyOf(names);
        }
        Set<String> chosen = new HashSet<>();
        Value typed = entry.get("nodes");
        for (String pattern : typed.names()) {
            List<String> matching = domain.nodes().stream()
                    .filter(node -> Globs.matches(pattern, node.name()) || pattern.equals(node.group()))
                    .map(Node::name)
                    .toList();
            if (matching.isEmpty()) {
                throw typed.error(
                        "no node or group is called " + Printable.quote(pattern) + Nearest.hint(pattern, names));
            }
            chosen.addAll(matching);
        }
        return chosen;
    }

    private static OwnerRules rules(Value owners) {
        owners.only("moveAfter", "resumeAfter");
        return new OwnerRules(
                        null,
                        null,
                        null,
                        owners.find("resumeAfter").map(Value::seconds).orElse(null),
                        owners.find("moveAfter").map(Value::seconds).orElse(null),
                        null)
                .over(OwnerRules.DEFAULTS);
    }

    private static double positive(Value time) {
        if (time.seconds() < 1) {
            throw time.error("must be at least 1s");
        }
        return time.seconds();
    }

    private static void refuse(Value entry, String field, boolean misplaced, String why) {
        if (misplaced && entry.find(field).isPresent()) {
            throw entry.get(field).error(why);
        }
    }
}
