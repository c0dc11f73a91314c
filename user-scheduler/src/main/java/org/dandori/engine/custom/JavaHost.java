package org.dandori.engine.custom;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.dandori.engine.MirrorView;
import org.dandori.engine.PolicyFailure;
import org.dandori.engine.TaskMirror;
import org.dandori.internal.json.Json;
import org.dandori.policy.Budget;
import org.dandori.policy.Changes;
import org.dandori.policy.Decision;
import org.dandori.policy.Estimates;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.Policy;
import org.dandori.policy.TaskView;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** The child process of a policy written in Java. It speaks the JSON lines, and shows the policy a {@link JobView}. */
public final class JavaHost {
    private static final int FRAMES_SHOWN = 8;
    /** Estimates are fetched for about so many pairs of task and node at once. */
    private static final int BATCH = 20_000;

    private final BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    private final OutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out));
    private final Map<String, Node> nodes = new LinkedHashMap<>();
    private final Map<String, Lines.Routes> routes = new HashMap<>();
    private final RemoteJob own = new RemoteJob("");

    private boolean prefetches;

    private JavaHost() {}

    public static void main(String[] arguments) throws IOException {
        // What the policy prints must not get between the lines.
        System.setOut(System.err);
        // A policy that hangs never reads the end of its input.
        ProcessHandle.current().parent().ifPresent(JavaHost::endWith);
        new JavaHost().serve();
        Runtime.getRuntime().halt(0);
    }

    private static void endWith(ProcessHandle parent) {
        Future<?> unused = parent.onExit().thenRun(() -> Runtime.getRuntime().halt(1));
    }

    private void serve() throws IOException {
        Lines.Load load = receive(Lines.Load.class);
        Policy policy;
        try {
            JavaPolicies.Made made = JavaPolicies.make(load);
            policy = made.policy();
            send(new Lines.Loaded(made.classes(), ""));
        } catch (Throwable e) {
            send(new Lines.Loaded(Map.of(), report(e)));
            return;
        }
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            JobView job = view(Json.read(line, Lines.Call.class));
            Lines.Answer answer;
            try {
                Decision decision = policy.decide(job);
                answer = decision == null
                        ? Lines.Answer.failed("it returned null; Decision.keep() changes nothing")
                        : Lines.Answer.of(decision);
            } catch (Throwable e) {
                answer = Lines.Answer.failed(report(e));
            }
            send(answer);
        }
    }

    private static String report(Throwable thrown) {
        Throwable error = (thrown instanceof InvocationTargetException || thrown instanceof ExceptionInInitializerError)
                        && thrown.getCause() != null
                ? thrown.getCause()
                : thrown;
        if (error instanceof PolicyFailure) {
            return String.valueOf(error.getMessage());
        }
        StringBuilder text = new StringBuilder(error.toString());
        Arrays.stream(error.getStackTrace())
                .takeWhile(frame -> !frame.getClassName().startsWith("jdk.internal.reflect."))
                .filter(frame -> !frame.getClassName().startsWith("org.dandori.engine."))
                .limit(FRAMES_SHOWN)
                .forEach(frame -> text.append("\n  at ").append(frame));
        return error.getCause() == null ? text.toString() : text + "\ncaused by " + error.getCause();
    }

    private JobView view(Lines.Call call) {
        call.gone().forEach(nodes::remove);
        call.nodes().forEach(node -> nodes.put(node.name(), node));
        call.tasks().forEach(task -> own.taskMirror.put(task.toView(own.taskMirror)));
        own.files.clear();
        prefetches = call.prefetches();
        if (call.nodesChanged() || call.estimatesChanged()) {
            own.seconds.clear();
            routes.clear();
        }
        List<Node> present = List.copyOf(nodes.values());
        return new MirrorView(
                call.job(),
                call.now(),
                own.taskMirror,
                present,
                own.taskMirror.takeChanges(call.first(), call.nodesChanged(), call.estimatesChanged()),
                call.maxRunning(),
                own::file,
                () -> otherJobs(present, call.seed()),
                own,
                call.budget().begin(),
                call.seed());
    }

    private List<JobView> otherJobs(List<Node> present, long seed) {
        List<JobView> views = new ArrayList<>();
        for (Lines.OtherJob other :
                ask(Lines.Topic.JOBS, "", List.of(), Lines.OtherJobs.class).jobs()) {
            RemoteJob job = new RemoteJob(other.job());
            other.tasks().forEach(task -> job.taskMirror.put(task.toView(job.taskMirror)));
            views.add(new MirrorView(
                    other.job(),
                    other.now(),
                    job.taskMirror,
                    present,
                    Changes.NONE,
                    other.maxRunning(),
                    job::file,
                    List::of,
                    job,
                    Budget.steps(0),
                    seed));
        }
        return views;
    }

    private <T> T ask(Lines.Topic topic, String job, List<String> subjects, Class<T> reply) {
        try {
            send(new Lines.Question(
                    topic,
                    job,
                    topic == Lines.Topic.SECONDS ? subjects : List.of(),
                    topic == Lines.Topic.FILES ? subjects : List.of(),
                    topic == Lines.Topic.BANDWIDTH ? subjects.get(0) : ""));
            return receive(reply);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void send(Record message) throws IOException {
        out.write(Json.bytes(message));
        out.write('\n');
        out.flush();
    }

    private <T> T receive(Class<T> type) throws IOException {
        String line = in.readLine();
        if (line == null) {
            throw new IOException("the scheduler has gone");
        }
        return Json.read(line, type);
    }

    /** A job whose estimates and files are fetched from the scheduler when first wanted. */
    private final class RemoteJob implements Estimates {
        final TaskMirror taskMirror = new TaskMirror();
        final Map<String, Map<String, Double>> seconds = new HashMap<>();
        final Map<String, DataFile> files = new HashMap<>();
        private final String id;

        RemoteJob(String id) {
            this.id = id;
        }

        DataFile file(String path) {
            if (!files.containsKey(path)) {
                files.putAll(ask(Lines.Topic.FILES, id, List.of(path), Lines.FileList.class)
                        .files());
            }
            return files.getOrDefault(path, taskMirror.file(path));
        }

        @Override
        public double seconds(Task task, Node node) {
            TaskView known = seconds.containsKey(task.id()) ? null : taskMirror.find(task.id());
            if (known != null) {
                int end = Math.min(taskMirror.tasks().size(), known.index() + 1 + BATCH / Math.max(1, nodes.size()));
                List<String> wanted = taskMirror.tasks().subList(known.index(), end).stream()
                        .map(TaskView::id)
                        .takeWhile(next -> !seconds.containsKey(next))
                        .toList();
                seconds.putAll(
                        ask(Lines.Topic.SECONDS, id, wanted, Lines.Times.class).seconds());
            }
            Double learned = seconds.getOrDefault(task.id(), Map.of()).get(node.name());
            return learned != null ? learned : Estimates.stated(task, node);
        }

        @Override
        public boolean prefetches() {
            return prefetches;
        }

        @Override
        public double bandwidth(String from, String to) {
            return routesFrom(from).bandwidth().getOrDefault(to, Double.POSITIVE_INFINITY);
        }

        @Override
        public @Nullable String sharedLink(String from, String to) {
            return routesFrom(from).sharedLink().get(to);
        }

        private Lines.Routes routesFrom(String from) {
            return routes.computeIfAbsent(
                    from, node -> ask(Lines.Topic.BANDWIDTH, "", List.of(node), Lines.Routes.class));
        }
    }
}
