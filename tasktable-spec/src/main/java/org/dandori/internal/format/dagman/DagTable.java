package org.dandori.internal.format.dagman;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.dandori.internal.command.CommandText;
import org.dandori.internal.format.dagman.CondorLines.Line;
import org.dandori.internal.format.table.DefaultKind;
import org.dandori.internal.format.table.ShellChoice;
import org.dandori.internal.format.table.TableDraft;
import org.dandori.internal.format.value.Limits;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.table.Command;
import org.dandori.table.FolderUse;
import org.dandori.table.Task;

/** Reads an HTCondor DAGMan file and its submit files as a task table. Nothing in them is run. */
public final class DagTable {
    private static final Command NOTHING = new Command.Argv(List.of("true"));

    /** A node's tasks in the order they run; each stage waits for the whole of the one before. */
    private record Stages(List<List<Task>> stages) {
        List<Task> last() {
            return stages.get(stages.size() - 1);
        }
    }

    private final TableDraft draft;
    private final DagFiles files;
    private final Map<String, String> environment;
    private final ClusterNumbers clusters;

    private DagTable(TableDraft draft, DagFiles files, Map<String, String> environment, ClusterNumbers clusters) {
        this.clusters = clusters;
        this.draft = draft;
        this.files = files;
        this.environment = environment;
    }

    public static TableDraft read(Source source, TableDraft draft, Map<String, String> environment) {
        DagFiles files = new DagFiles(draft, source);
        List<DagNode> nodes = DagGraph.read(source, draft, files);
        new DagTable(draft, files, environment, ClusterNumbers.of(environment, nodes.size())).add(nodes);
        return draft;
    }

    private void add(List<DagNode> nodes) {
        draft.dependenciesAreComplete();
        Map<DagNode, Stages> stages = new HashMap<>();
        long count = 0;
        for (DagNode node : nodes) {
            Stages made = stages(node);
            stages.put(node, made);
            count += made.stages().stream().mapToLong(List::size).sum();
            if (count > Limits.TASKS) {
                throw Limits.exceeded(node.line.where(), "too many tasks", Limits.TASKS);
            }
        }
        Set<String> undeclared = withCommonOutputs(stages.values().stream()
                .flatMap(made -> made.stages().stream())
                .flatMap(List::stream)
                .toList());
        ShellChoice shells = new ShellChoice(draft.folder(), Map.of());
        long dependencies = 0;
        for (DagNode node : nodes) {
            List<Task> before = node.parents.stream()
                    .map(stages::get)
                    .flatMap(parent -> parent.last().stream())
                    .toList();
            for (List<Task> stage : Objects.requireNonNull(stages.get(node)).stages()) {
                dependencies += (long) before.size() * stage.size();
                TableDraft.checkDependencies(dependencies, node.line.where());
                List<String> after = List.copyOf(before.stream().map(Task::id).toList());
                for (Task task : stage) {
                    draft.add(
                            shells
                                    .apply(
                                            undeclared.contains(task.id()) ? SubmitProcess.undeclared(task) : task,
                                            node.line.where())
                                    .toBuilder()
                                    .after(after)
                                    .order(task.order() - node.priority)
                                    .retries((int) Math.min(
                                            Integer.MAX_VALUE, (task.retries() + 1L) * (node.retries + 1L) - 1))
                                    .build(),
                            node.line.where());
                }
                before = stage;
            }
        }
    }

    private Stages stages(DagNode node) {
        if (node.done) {
            return new Stages(List.of(List.of(inFolder(node, node.name, NOTHING))));
        }
        List<Task> processes = node.noop ? List.of() : processes(node);
        if (processes.size() <= 1) {
            Task only = processes.isEmpty() ? inFolder(node, node.name, NOTHING) : processes.get(0);
            return new Stages(List.of(List.of(withScripts(node, only))));
        }
        List<List<Task>> stages = new ArrayList<>(List.of(processes));
        String several = Printable.quote(node.name) + " has several processes, so ";
        if (node.pre != null) {
            stages.add(0, List.of(inFolder(node, node.name + ".PRE", new Command.Shell(script(node, node.pre)))));
            if (node.preSkip >= 0) {
                draft.warn(node.pre.where(), several + "its PRE_SKIP is not honoured");
            }
        }
        if (node.post != null) {
            draft.warn(node.post.where(), several + "its POST script runs only if they all succeed");
            stages.add(List.of(
                    inFolder(node, node.name + ".POST", new Command.Shell("code=0; " + script(node, node.post)))));
        }
        if (node.retries > 0) {
            draft.warn(node.line.where(), several + "RETRY reruns only those that fail");
        }
        return new Stages(stages);
    }

    private List<Task> processes(DagNode node) {
        if (node.isDag) {
            if (!node.followsWork()) {
                files.lines(node.folder.resolve(node.file), node.line);
            }
            draft.warn(
                    node.line.where(),
                    "the DAG " + Printable.quote(node.file) + " is read when its turn comes; check it by itself");
            return List.of(spawning(node, clusters.forDagOf(node), List.of("INCLUDE " + node.file)));
        }
        List<Line> lines = node.inline != null ? node.inline : files.lines(node.folder.resolve(node.file), node.line);
        return new SubmitDescription(node, clusters.of(node), draft, environment)
                .processes(lines)
                .orElseGet(() -> List.of(spawning(node, clusters.forAlone(node), alone(node))));
    }

    /** A DAG of this node alone. */
    private static List<String> alone(DagNode node) {
        List<String> dag = new ArrayList<>();
        dag.add("JOB " + node.name + " " + node.file);
        for (DagNode.Variable variable : node.variables) {
            String value = variable.setting().text().replace("\\", "\\\\").replace("\"", "\\\"");
            dag.add("VARS " + node.name + (variable.appended() ? " APPEND " : " ")
                    + variable.setting().name() + "=\"" + value + "\"");
        }
        return dag;
    }

    /** A task that reads the DAG when it runs, and runs it as part of the same job. */
    private Task spawning(DagNode node, String numbering, List<String> dag) {
        Command run =
                new Command.Shell(numbering + "; printf '%s\\n' " + ShellWords.join(dag) + " | dandori spawn --wait -");
        return inFolder(node, node.name, run).toBuilder()
                .kind("dandori")
                .env(SubmitEnvironment.namedUnder(draft.folder().resolve(node.folder), node.file, environment))
                .build();
    }

    private static Task inFolder(DagNode node, String id, Command run) {
        return Task.builder(id, run)
                .kind(DefaultKind.name(run))
                .dir(node.folder.toString())
                .folder(run.equals(NOTHING) ? FolderUse.ANY : FolderUse.SHARED)
                .build();
    }

    /** HTCondor lets several jobs fill one folder or overwrite one file, whereas a declared output is one task's. */
    private static Set<String> withCommonOutputs(List<Task> tasks) {
        Map<String, String> writers = new HashMap<>();
        Set<String> ids = new HashSet<>();
        tasks.forEach(task -> task.outputs().forEach(output -> writers.putIfAbsent(output, task.id())));
        for (Task task : tasks) {
            for (String output : task.outputs()) {
                for (String path = output;
                        !path.isEmpty();
                        path = path.substring(0, Math.max(0, path.lastIndexOf('/')))) {
                    String other = writers.get(path);
                    if (other != null && !other.equals(task.id())) {
                        ids.add(other);
                        ids.add(task.id());
                    }
                }
            }
        }
        return ids;
    }

    /** One task for the whole node, so that the POST script decides its result and a retry reruns all of it. */
    private Task withScripts(DagNode node, Task process) {
        Task.Builder task = process.toBuilder().id(node.name);
        if (node.pre == null && node.post == null) {
            return task.build();
        }
        List<String> lines = new ArrayList<>();
        if (node.pre != null) {
            String skip = node.preSkip < 0 ? "" : "[ $code != " + node.preSkip + " ] || exit 0; ";
            lines.add(script(node, node.pre) + " || { code=$?; " + skip + "exit $code; }");
        }
        lines.add("( " + CommandText.of(process.run()) + " )");
        if (node.post != null) {
            lines.add("code=$?; " + script(node, node.post));
        }
        // Scripts read and write files that nothing declares.
        return SubmitProcess.undeclared(task.build()).toBuilder()
                .run(new Command.Shell(String.join("\n", lines)))
                .inputs(node.pre == null ? process.inputs() : List.of())
                .folder(FolderUse.SHARED)
                .build();
    }

    private String script(DagNode node, Line script) {
        List<String> words = new ArrayList<>();
        for (String word : script.words()) {
            words.add(
                    switch (word.toUpperCase(Locale.ROOT)) {
                        case "$JOB", "$NODE" -> ShellWords.quote(node.name);
                        case "$RETRY" -> "$((DANDORI_ATTEMPT - 1))";
                        case "$MAX_RETRIES" -> Integer.toString(node.retries);
                        case "$RETURN" -> "\"${code:--1}\"";
                        case "$PRE_SCRIPT_RETURN" -> node.pre == null ? "-1" : "0";
                        case "$JOBID" -> AttemptText.word(clusters.of(node) + ".0");
                        case "$CLUSTERID" -> AttemptText.word(clusters.of(node));
                        default -> {
                            if (word.matches("\\$[A-Z_]+")) {
                                draft.warn(script.where(), word + " is not honoured: the script gets it as typed");
                            }
                            yield ShellWords.quote(words.isEmpty() ? SubmitPaths.local(word) : word);
                        }
                    });
        }
        return String.join(" ", words);
    }
}
