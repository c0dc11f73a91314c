package org.dandori.internal.reader;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.dandori.internal.reader.CondorLines.Line;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.table.Command;
import org.dandori.table.Task;

/** Reads an HTCondor DAGMan file and its submit files as a task table. Nothing in them is run. */
final class DagTable {
    private static final Command NOTHING = new Command.Argv(List.of("true"));

    /** A node's tasks in the order they run; each stage waits for the whole of the one before. */
    private record Stages(List<List<Task>> stages) {
        List<Task> last() {
            return stages.get(stages.size() - 1);
        }
    }

    private final Draft draft;
    private final DagFiles files;
    private final Map<String, String> environment;

    private DagTable(Draft draft, DagFiles files, Map<String, String> environment) {
        this.draft = draft;
        this.files = files;
        this.environment = environment;
    }

    static Draft read(Source source, Draft draft, Map<String, String> environment) {
        DagFiles files = new DagFiles(draft, source);
        new DagTable(draft, files, environment).add(DagGraph.read(source, draft, files));
        return draft;
    }

    private void add(List<DagNode> nodes) {
        draft.dependenciesAreComplete();
        Map<DagNode, Stages> stages = new HashMap<>();
        long count = 0;
        for (DagNode node : nodes) {
            Stages made = stages(node, stages.size() + 1);
            stages.put(node, made);
            count += made.stages().stream().mapToLong(List::size).sum();
            if (count > Limits.TASKS) {
                throw Limits.exceeded(node.line.where(), "too many tasks", Limits.TASKS);
            }
        }
        long dependencies = 0;
        for (DagNode node : nodes) {
            List<Task> before = node.parents.stream()
                    .map(stages::get)
                    .flatMap(parent -> parent.last().stream())
                    .toList();
            for (List<Task> stage : Objects.requireNonNull(stages.get(node)).stages()) {
                dependencies += (long) before.size() * stage.size();
                Draft.checkDependencies(dependencies, node.line.where());
                List<String> after = List.copyOf(before.stream().map(Task::id).toList());
                for (Task task : stage) {
                    draft.add(
                            task.toBuilder()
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

    private Stages stages(DagNode node, int cluster) {
        if (node.done) {
            return new Stages(List.of(List.of(inFolder(node, node.name, NOTHING))));
        }
        List<Task> processes = node.noop ? List.of() : processes(node, cluster);
        if (processes.size() <= 1) {
            Task only = processes.isEmpty() ? inFolder(node, node.name, NOTHING) : processes.get(0);
            return new Stages(List.of(List.of(withScripts(node, only, cluster))));
        }
        List<List<Task>> stages = new ArrayList<>(List.of(processes));
        String several = Printable.quote(node.name) + " has several processes, so ";
        if (node.pre != null) {
            stages.add(
                    0, List.of(inFolder(node, node.name + ".PRE", new Command.Shell(script(node, node.pre, cluster)))));
            if (node.preSkip >= 0) {
                draft.warn(node.pre.where(), several + "its PRE_SKIP is not honoured");
            }
        }
        if (node.post != null) {
            draft.warn(node.post.where(), several + "its POST script runs only if they all succeed");
            stages.add(List.of(inFolder(
                    node, node.name + ".POST", new Command.Shell("code=0; " + script(node, node.post, cluster)))));
        }
        if (node.retries > 0) {
            draft.warn(node.line.where(), several + "RETRY reruns only those that fail");
        }
        return new Stages(stages);
    }

    private List<Task> processes(DagNode node, int cluster) {
        if (node.isDag) {
            if (!node.followsWork()) {
                files.lines(node.folder.resolve(node.file), node.line);
            }
            draft.warn(
                    node.line.where(),
                    "the DAG " + Printable.quote(node.file) + " is read when its turn comes; check it by itself");
            return List.of(spawning(node, List.of("INCLUDE " + node.file)));
        }
        List<Line> lines = node.inline != null ? node.inline : files.lines(node.folder.resolve(node.file), node.line);
        return new SubmitDescription(node, cluster, draft, environment)
                .processes(lines)
                .orElseGet(() -> List.of(spawning(node, alone(node, cluster))));
    }

    /** A DAG of this node alone. */
    private static List<String> alone(DagNode node, int cluster) {
        List<String> dag = new ArrayList<>();
        dag.add("JOB " + node.name + " " + node.file);
        dag.add("VARS " + node.name + " cluster=\"" + cluster + "\"");
        for (DagNode.Variable variable : node.variables) {
            String value = variable.setting().text().replace("\\", "\\\\").replace("\"", "\\\"");
            dag.add("VARS " + node.name + (variable.appended() ? " APPEND " : " ")
                    + variable.setting().name() + "=\"" + value + "\"");
        }
        return dag;
    }

    /** A task that reads the DAG when it runs, and runs it as part of the same job. */
    private Task spawning(DagNode node, List<String> dag) {
        return inFolder(
                node,
                node.name,
                new Command.Shell("printf '%s\\n' " + ShellWords.join(dag) + " | dandori spawn --wait -"));
    }

    private Task inFolder(DagNode node, String id, Command run) {
        return Task.builder(id, run)
                .kind(Programs.name(run))
                .dir(node.folder.toString())
                .requires(SubmitProcess.sharedFolder(draft.folder()))
                .build();
    }

    /** One task for the whole node, so that the POST script decides its result and a retry reruns all of it. */
    private Task withScripts(DagNode node, Task process, int cluster) {
        Task.Builder task = process.toBuilder().id(node.name);
        if (node.pre == null && node.post == null) {
            return task.build();
        }
        List<String> lines = new ArrayList<>();
        if (node.pre != null) {
            String skip = node.preSkip < 0 ? "" : "[ $code != " + node.preSkip + " ] || exit 0; ";
            lines.add(script(node, node.pre, cluster) + " || { code=$?; " + skip + "exit $code; }");
        }
        lines.add("( "
                + (process.run() instanceof Command.Argv argv
                        ? ShellWords.join(argv.words())
                        : ((Command.Shell) process.run()).text())
                + " )");
        if (node.post != null) {
            lines.add("code=$?; " + script(node, node.post, cluster));
        }
        // Scripts read and write files that nothing declares.
        return task.run(new Command.Shell(String.join("\n", lines)))
                .outputs(List.of())
                .requires(SubmitProcess.sharedFolder(draft.folder()))
                .build();
    }

    private String script(DagNode node, Line script, int cluster) {
        List<String> words = new ArrayList<>();
        for (String word : script.words()) {
            words.add(
                    switch (word.toUpperCase(Locale.ROOT)) {
                        case "$JOB", "$NODE" -> ShellWords.quote(node.name);
                        case "$RETRY" -> "$((DANDORI_ATTEMPT - 1))";
                        case "$MAX_RETRIES" -> Integer.toString(node.retries);
                        case "$RETURN" -> "\"${code:--1}\"";
                        case "$PRE_SCRIPT_RETURN" -> node.pre == null ? "-1" : "0";
                        case "$JOBID" -> cluster + ".0";
                        case "$CLUSTERID" -> Integer.toString(cluster);
                        default -> {
                            if (word.matches("\\$[A-Z_]+")) {
                                draft.warn(script.where(), word + " is not honoured: the script gets it as typed");
                            }
                            yield ShellWords.quote(words.isEmpty() ? SubmitProcess.local(word) : word);
                        }
                    });
        }
        return String.join(" ", words);
    }
}
