package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.ProcessLock;

/** Someone in a {@link Lab}, with a Dandori home of their own. */
public final class Account {
    private final Lab lab;
    private final Path home;
    private final Map<String, String> environment = new HashMap<>();

    Account(Lab lab, Path home, Map<String, String> variables) {
        this.lab = lab;
        this.home = home;
        environment.put("PATH", System.getenv("PATH"));
        environment.put("HOME", home.toString());
        environment.put("LC_ALL", "C.UTF-8");
        environment.put("DANDORI_HOME", home.toString());

        environment.put("DANDORI_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1");
        environment.putAll(variables);
    }

    /** The same account with one more variable. */
    public Account with(String name, String value) {
        Map<String, String> variables = new HashMap<>(environment);
        variables.put(name, value);
        return new Account(lab, home, variables);
    }

    public Home home() {
        return Home.fromEnvironment(environment);
    }

    public Map<String, String> environment() {
        return Map.copyOf(environment);
    }

    /** Runs a command inside the test's JVM. */
    public Result run(String... arguments) {
        return pipe("", arguments);
    }

    public Result pipe(String input, String... arguments) {
        return InProcess.run(lab.work(), environment, input, List.of(arguments));
    }

    /** Starts a command as a process of its own. */
    public Spawned spawn(String... arguments) throws IOException {
        return spawnUnder(List.of(), arguments);
    }

    /** As {@link #spawn}, through a wrapper such as {@code ip netns exec NAME}. */
    public Spawned spawnUnder(List<String> wrapper, String... arguments) throws IOException {
        return lab.spawn(wrapper, Spawned.dandori(), environment, List.of(arguments));
    }

    /** As {@link #spawn}, with the classes of another build. */
    public Spawned spawnFrom(String classPath, String... arguments) throws IOException {
        return spawnFrom(List.of(), classPath, arguments);
    }

    public Spawned spawnFrom(List<String> wrapper, String classPath, String... arguments) throws IOException {
        return lab.spawn(wrapper, Spawned.dandori(classPath), environment, List.of(arguments));
    }

    /** Submits, and returns the job's id. */
    public String submit(String... arguments) {
        return run(Stream.concat(Stream.of("submit"), Stream.of(arguments)).toArray(String[]::new))
                .succeeded()
                .line();
    }

    /** Submits a table given as text. */
    public String submitTable(String table) {
        return pipe(table, "submit", "-").succeeded().line();
    }

    public JsonNode status(String job) {
        return run("status", job, "--json").succeeded().json();
    }

    public JsonNode task(String job, String task) {
        return status(job + "/" + task).get("tasks").get(0);
    }

    public void awaitJob(String job, String state) {
        Lab.until(() -> assertThat(status(job).get("state").asText())
                .as(() -> run("why", job).out())
                .isEqualTo(state));
    }

    public void awaitTask(String job, String task, String state) {
        Lab.until(() -> assertThat(task(job, task).get("state").asText())
                .as(() -> run("why", job + "/" + task).out())
                .isEqualTo(state));
    }

    /** The domain's and the scheduler's processes, where they run. */
    public List<ProcessHandle> background() throws IOException {
        List<ProcessHandle> found = new ArrayList<>();
        for (String lock : List.of("domain", "scheduler")) {
            ProcessLock.holder(home().lockFile(lock))
                    .ifPresent(pid -> ProcessHandle.of(pid).ifPresent(found::add));
        }
        return found.stream()
                .filter(process -> !process.equals(ProcessHandle.current()))
                .distinct()
                .toList();
    }
}
