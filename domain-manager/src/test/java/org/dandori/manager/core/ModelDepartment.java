package org.dandori.manager.core;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.Quota;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.placement.NodeOwners;
import org.dandori.manager.core.state.JobGraph;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.World;
import org.dandori.table.Command;
import org.dandori.table.Migrate;
import org.dandori.table.Task;

/** An admin who moves users between teams and nodes between owners, and users whose long tasks fill the domain. */
final class ModelDepartment {
    static final double FAIR_AFTER = 4;

    private static final List<String> TEAMS = List.of("optics", "theory");

    final SharingInvariants invariants;
    private final FaultSimulation simulation;
    private final SplittableRandom random;

    ModelDepartment(FaultSimulation simulation, Map<String, Integer> seen) {
        this.simulation = simulation;
        random = simulation.random;
        invariants = new SharingInvariants(simulation, seen);
    }

    /** Before the first commit, which no crash undoes. */
    void found() {
        simulation.ask(new DomainRequest.SetFairAfter(FAIR_AFTER));
        TEAMS.forEach(team -> simulation.ask(new DomainRequest.SetTeam(team, true, 1.0 + random.nextInt(3), null)));
    }

    void live(double seconds) {
        for (int count = random.nextInt(12); count > 0; count--) {
            simulation.after(random.nextDouble(random.nextBoolean() ? 10 : seconds), this::change);
        }
        Mischief.USERS.forEach(user -> simulation.after(random.nextDouble(seconds / 2), () -> submit(user)));
    }

    /** Undoes whatever would rightly keep a job from ending. */
    void relent() {
        TEAMS.forEach(
                team -> simulation.ask(new DomainRequest.SetTeam(team, false, null, new Quota(-1, -1L, -1, null))));
        // A task that cannot be moved may fit only a node that it may not borrow.
        simulation.agents.stream()
                .filter(agent -> simulation.world().active.stream()
                        .flatMap(job -> job.graph.tasks.stream())
                        .anyMatch(task -> !task.state().ended() && NodeOwners.staysPut(task)))
                .forEach(agent -> simulation.ask(new DomainRequest.SetOwner(agent.name, "")));
    }

    void plant(FaultSimulation.Bug bug) {
        World world = simulation.world();
        if (bug == FaultSimulation.Bug.NO_FAIR_TURNS || bug == FaultSimulation.Bug.SHORT_TURNS) {
            world.fairAfter.set(bug == FaultSimulation.Bug.SHORT_TURNS ? 1.0 : 0.0);
        } else if (bug == FaultSimulation.Bug.FROZEN_WORK_MOVED) {
            world.users.values().forEach(user -> user.frozen.forEach(attempt -> attempt.movesAnywhere = true));
        } else if (bug == FaultSimulation.Bug.OWNERS_IGNORED) {
            Map<NodeEntry, String> owners = new HashMap<>();
            world.nodes.values().forEach(node -> owners.put(node, node.ownedBy.get()));
            owners.keySet().forEach(node -> node.ownedBy.set(""));
            simulation.parts().owners.recount();
            owners.forEach((node, owner) -> node.ownedBy.set(owner));
        }
    }

    private void change() {
        String team = pick(TEAMS);
        String user = pick(Mischief.USERS);
        String node = pick(simulation.agents).name;
        simulation.ask(
                switch (random.nextInt(10)) {
                    case 0, 1, 2 ->
                        new DomainRequest.SetUser(
                                user, false, null, null, null, null, null, null, pick(List.of(team, team, "")));
                    case 3, 4, 5, 6 -> new DomainRequest.SetOwner(node, pick(List.of(user, user, team, "")));
                    case 7 ->
                        new DomainRequest.SetTeam(
                                team,
                                false,
                                null,
                                new Quota(random.nextInt(6) - 1, random.nextLong(12) - 1, null, null));
                    case 8 -> new DomainRequest.RemoveTeam(team);
                    default -> new DomainRequest.SetTeam(team, true, 1.0 + random.nextInt(3), null);
                });
    }

    private void submit(String user) {
        List<Task> tasks = IntStream.range(0, 1 + random.nextInt(8))
                .mapToObj(index -> Task.builder(Integer.toString(index), new Command.Argv(List.of("work")))
                        .work(random.nextDouble(20, 120))
                        .cpus(random.nextInt(6) == 0 ? 2 : 1)
                        .memory(random.nextInt(4) == 0 ? 4 : 0)
                        .migrate(pick(List.of(Migrate.RESTART, Migrate.RESTART, Migrate.CHECKPOINT)))
                        .build())
                .toList();
        String key = "long " + user;
        JobSpec spec = new JobSpec(
                key, "/", "", Map.of(), "", pick(List.of("", "", "model")), 0, List.of(), true, Map.of(), "");
        simulation.store.tables.put(key, tasks);
        simulation.tell(new Event.Submitted(0, user, key, spec, JobGraph.of(tasks), List.of(), List.of()));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
