package org.dandori.internal.format.dagman;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.dandori.internal.format.dagman.CondorLines.Line;
import org.dandori.internal.format.dagman.SubmitMacros.Setting;
import org.dandori.internal.format.table.TableDraft;
import org.dandori.internal.format.value.Limits;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Printable;
import org.dandori.table.Task;

/** Reads one node's submit description into a task for each process that it queues. */
final class SubmitDescription {
    private static final Pattern SETTING = Pattern.compile("([+\\w.]++)\\s*+=\\s*+(.*)", Pattern.DOTALL);

    private final DagNode node;
    private final TableDraft draft;
    private final Map<String, String> environment;
    private final Map<String, Setting> settings = new LinkedHashMap<>();
    private final Set<String> used = new HashSet<>();
    private final List<Task> processes = new ArrayList<>();

    SubmitDescription(DagNode node, String cluster, TableDraft draft, Map<String, String> environment) {
        this.node = node;
        this.draft = draft;
        this.environment = environment;
        Map.of(
                        "job", node.name,
                        "node_name", node.name,
                        "dag_node_name", node.name,
                        "cluster", cluster,
                        "clusterid", "$(cluster)",
                        "retry", AttemptText.RETRY)
                .forEach((name, text) -> define(new Setting(name, text, node.line.where(), null)));
        used.addAll(settings.keySet());
    }

    /** The tasks, each named {@code NODE.PROCESS}; empty if they depend on files that earlier work has yet to write. */
    Optional<List<Task>> processes(List<Line> lines) {
        variables(false);
        boolean queued = false;
        for (Iterator<Line> rest = lines.iterator(); rest.hasNext(); ) {
            Line line = rest.next();
            Matcher setting = SETTING.matcher(line.text());
            if (setting.matches()) {
                define(new Setting(setting.group(1), setting.group(2), line.where(), null));
            } else if (line.words().get(0).equalsIgnoreCase("queue")) {
                queued = true;
                if (!queue(whole(line, rest))) {
                    return Optional.empty();
                }
            } else {
                throw line.error(
                        Printable.quote(line.text()) + " cannot be honoured; expected 'name = value' or 'queue'");
            }
        }
        if (!queued && node.inline == null) {
            throw node.line.error(Printable.quote(node.file) + " has no 'queue' statement");
        }
        if (!queued) {
            queue(new Line("queue", node.line.where()));
        }
        Set<Location> ofVariables = node.variables.stream()
                .map(variable -> variable.setting().where())
                .collect(Collectors.toSet());
        for (Setting setting : settings.values()) {
            if (!used.contains(setting.key())) {
                draft.warn(
                        setting.where(),
                        Printable.quote(setting.name())
                                + (ofVariables.contains(setting.where()) ? " is never used" : " is not honoured"));
            }
        }
        return Optional.of(processes);
    }

    private void variables(boolean appended) {
        node.variables.stream()
                .filter(variable -> variable.appended() == appended)
                .forEach(variable -> define(variable.setting()));
    }

    private void define(Setting setting) {
        draft.grow(setting.name().length(), setting.where());
        settings.put(
                setting.key(),
                new Setting(setting.name(), setting.text(), setting.where(), settings.get(setting.key())));
    }

    /** The statement with the lines of its list, if that goes on below it. */
    private static Line whole(Line line, Iterator<Line> rest) {
        if (!line.text().endsWith("(")) {
            return line;
        }
        StringBuilder text = new StringBuilder(line.text());
        while (rest.hasNext()) {
            String row = rest.next().text();
            text.append('\n').append(row);
            if (row.equals(")")) {
                return new Line(text.toString(), line.where());
            }
        }
        throw line.error("no line closes this list with )");
    }

    private boolean queue(Line line) {
        variables(true);
        SubmitQueue queue;
        try {
            queue = SubmitQueue.parse(
                    AttemptText.atFirstAttempt(macros(Map.of()).expand(line.after(1), line.where())),
                    draft.folder().resolve(node.folder));
        } catch (InputException e) {
            throw e.at(line.where(), "queue");
        }
        if (!queue.fromDisk().isEmpty()) {
            String rows = "queue: " + Printable.quote(queue.fromDisk());
            if (queue.rows().isEmpty() && (!node.followsWork() || node.inline != null)) {
                throw line.error(rows + " is missing or gives no rows");
            } else if (queue.rows().isEmpty()) {
                draft.warn(
                        line.where(),
                        rows + " gives no rows yet, so " + Printable.quote(node.name) + " is read when its turn comes");
                return false;
            } else if (node.followsWork()) {
                draft.warn(line.where(), rows + " is read now; if an earlier node rewrites it, delete it first");
            }
        }
        long count = (long) queue.count() * queue.rows().size();
        if (count + processes.size() + draft.size() > Limits.TASKS) {
            throw Limits.exceeded(line.where(), "too many tasks", Limits.TASKS);
        }
        draft.grow(
                count
                        * settings.values().stream()
                                .mapToLong(setting -> setting.text().length())
                                .sum(),
                line.where());
        for (int row = 0; row < queue.rows().size(); row++) {
            Map<String, String> own = queue.values(row);
            for (int step = 0; step < queue.count(); step++) {
                String process = Integer.toString(processes.size());
                own.putAll(Map.of(
                        "process",
                        process,
                        "procid",
                        process,
                        "step",
                        "" + step,
                        "row",
                        "" + row,
                        "itemindex",
                        "" + row));
                processes.add(new SubmitProcess(macros(own), draft, node.folder, environment)
                        .task(node.name + "." + process, line.where()));
            }
        }
        return true;
    }

    private SubmitMacros macros(Map<String, String> ofProcess) {
        return new SubmitMacros(settings, ofProcess, environment, used, draft);
    }
}
