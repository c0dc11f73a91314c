package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.FailureRules;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.TaskLimits;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.state.JobGraph;
import org.dandori.table.Command;
import org.dandori.table.Migrate;
import org.dandori.table.Task;

/** The jobs, the commands and the accidents of one seed. */
final class Mischief {
    static final List<String> USERS = List.of("ada", "bo", "cy");

    static final String LICENCE = "licence";
    static final int LICENCES = 3;

    private final FaultSimulation simulation;
    private final SplittableRandom random;
    private int submissions;

    Mischief(FaultSimulation simulation) {
        this.simulation = simulation;
        random = simulation.random;
    }

    void submit() {
        List<Task> tasks = random.nextInt(4) == 0 ? shortTasks() : withFailureFields(mixedTasks());
        String user = pick(USERS);
        String key = user + submissions++;
        JobSpec plain = JobSpec.plain(key, "", random.nextInt(5) == 0 ? "" : "model");
        JobSpec spec = new JobSpec(
                        key,
                        "/",
                        "",
                        Map.of(),
                        "",
                        plain.scheduler(),
                        random.nextInt(4) == 0 ? 2 : 0,
                        List.of(),
                        true,
                        Map.of(),
                        "")
                .withFailureRules(failureRules());
        simulation.store.tables.put(key, tasks);
        // Sent twice, as by a command that never heard the answer.
        for (int repeat = 0; repeat < 2; repeat++) {
            simulation.after(
                    repeat * random.nextDouble(5),
                    () -> simulation.tell(
                            new Event.Submitted(0, user, key, spec, JobGraph.of(tasks), List.of(), List.of())));
        }
    }

    void strike() {
        ModelAgent agent = pick(simulation.agents);
        double span = random.nextDouble(2 * FaultSimulation.LEASE);
        String job = Integer.toString(
                1 + random.nextInt(Math.max(1, simulation.files == null ? submissions : simulation.store.jobs.size())));
        String task = random.nextBoolean() ? "" : Integer.toString(random.nextInt(6));
        if (simulation.files != null && random.nextInt(5) == 0) {
            simulation.files.strike(agent, job, span);
            return;
        }
        switch (random.nextInt(22)) {
            case 0 -> agent.crash();
            case 1, 2 -> agent.hangUp();
            case 3 -> agent.cutOff(span);
            case 4 -> agent.sleep(span);
            case 5 -> {
                agent.setYielding(true);
                simulation.after(span, () -> agent.setYielding(false));
            }
            case 6 -> pick(simulation.schedulers).crash();
            case 7 -> simulation.sleepManager(span);
            case 8 -> ask(new DomainRequest.DrainNode(agent.name, random.nextBoolean()));
            case 9 -> ask(new DomainRequest.PauseNode(agent.name, span));
            case 10, 11 -> ask(new DomainRequest.ResumeNode(agent.name));
            case 12 ->
                ask(new DomainRequest.SetUser(pick(USERS), false, null, null, random.nextInt(3), null, null, null));
            case 13 ->
                ask(new DomainRequest.SetUser(
                        pick(USERS), false, null, null, null, random.nextInt(6) - 1, random.nextLong(12) - 1, null));
            case 14 -> {
                simulation.invariants.cancelled.add(job);
                ask(new JobRequest.Cancel(job, task));
            }
            case 15 -> ask(new JobRequest.Suspend(job, task));
            case 16 -> ask(new JobRequest.Resume(job, task));
            case 17 ->
                ask(new JobRequest.Retry(
                        job,
                        task,
                        "",
                        null,
                        simulation.failureRules && random.nextBoolean()
                                ? new TaskLimits(random.nextLong(5), null)
                                : null));
            case 18 -> ask(new JobRequest.Move(job, task, random.nextBoolean() ? "" : agent.name));
            case 19, 20 -> agent.reinstall(random.nextInt(3) > 0);
            default -> {
                ask(new JobRequest.Why(job, task));
                if (simulation.failureRules) {
                    disableAWhile(pick(USERS), span);
                }
            }
        }
    }

    /** Undoes whatever would rightly keep a job from ending. */
    void relent() {
        simulation.agents.stream()
                .filter(agent -> agent.inventory.abilities().isEmpty())
                .forEach(agent -> agent.reinstall(false));
        simulation.agents.forEach(agent -> ask(new DomainRequest.ResumeNode(agent.name)));
        USERS.forEach(user -> ask(new DomainRequest.EnableUser(user)));
        USERS.forEach(user -> ask(new DomainRequest.SetUser(user, false, null, null, null, -1, -1L, -1)));
        simulation.store.jobs.keySet().stream().toList().forEach(job -> ask(new JobRequest.Resume(job, "")));
    }

    private void disableAWhile(String user, double seconds) {
        ask(new DomainRequest.DisableUser(user));
        simulation.after(seconds, () -> ask(new DomainRequest.EnableUser(user)));
    }

    private void ask(Request<?> request) {
        simulation.ask(request);
    }

    private FailureRules failureRules() {
        return simulation.failureRules && random.nextInt(3) == 0
                ? new FailureRules(List.of(), List.of(), 1 + random.nextInt(2), random.nextBoolean())
                : FailureRules.USUAL;
    }

    private List<Task> withFailureFields(List<Task> tasks) {
        return !simulation.failureRules
                ? tasks
                : tasks.stream()
                        .map(task -> task.toBuilder()
                                .afterAny(task.after().stream()
                                        .filter(id -> random.nextBoolean())
                                        .toList())
                                .memoryMax(random.nextBoolean() ? 0 : 4 * task.memory())
                                .uses(random.nextInt(3) == 0 ? Map.of(LICENCE, 1 + random.nextInt(LICENCES)) : Map.of())
                                .build())
                        .toList();
    }

    private List<Task> shortTasks() {
        return IntStream.range(0, 40 + random.nextInt(60))
                .mapToObj(index -> task(index)
                        .work(random.nextInt(60) == 0 ? 0.0201 : 0.02)
                        .strict(index % 7 == 6)
                        .build())
                .toList();
    }

    private List<Task> mixedTasks() {
        List<Task> tasks = new ArrayList<>();
        for (int index = 0, count = 2 + random.nextInt(12); index < count; index++) {
            int ranks = random.nextInt(8) == 0 ? 2 + random.nextInt(2) : 1;
            Migrate migrate = pick(List.of(Migrate.RESTART, Migrate.RESTART, Migrate.CHECKPOINT, Migrate.NEVER));
            tasks.add(task(index)
                    .work(random.nextDouble(12))
                    .after(IntStream.range(0, index)
                            .filter(earlier -> random.nextInt(6) == 0)
                            .mapToObj(Integer::toString)
                            .toList())
                    .cpus(ranks == 1 && random.nextInt(4) == 0 ? 2 + random.nextInt(2) : 1)
                    .memory(random.nextBoolean() ? 0 : 1 + random.nextInt(ranks == 1 ? 8 : 4))
                    .gpus(ranks == 1 && random.nextInt(10) == 0 ? 1 : 0)
                    .exclusive(ranks == 1 && random.nextInt(12) == 0)
                    .ranks(ranks)
                    .retries(random.nextInt(2))
                    .strict(random.nextInt(4) == 0)
                    .migrate(migrate)
                    .repeatable(ranks == 1 && migrate == Migrate.RESTART && random.nextBoolean())
                    .build());
        }
        return tasks;
    }

    private static Task.Builder task(int index) {
        return Task.builder(Integer.toString(index), new Command.Argv(List.of("work")));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
