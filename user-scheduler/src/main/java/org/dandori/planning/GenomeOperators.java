package org.dandori.planning;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.dandori.policy.Decision;
import org.dandori.policy.plan.Problem;
import org.dandori.policy.plan.Schedule;

/** Makes, changes and scores the genomes of one problem. It knows every rule that a {@link Schedule} does. */
final class GenomeOperators {
    private static final int[] NONE = {};
    private static final double SLOPE = 0.1;

    private final Problem problem;
    private final Replication replication;
    private final SplittableRandom random;
    private final TaskOrders orders;
    private final Schedule scratch;
    private final int[][] inputs;
    private final List<List<Integer>> readers = new ArrayList<>();
    private final int[] placeable;

    GenomeOperators(Problem problem, Replication replication, SplittableRandom random) {
        this.problem = problem;
        this.replication = replication;
        this.random = random;
        orders = new TaskOrders(problem);
        scratch = new Schedule(problem);
        inputs = IntStream.range(0, problem.size()).mapToObj(problem::inputs).toArray(int[][]::new);
        List<Problem.File> files = problem.files();
        files.forEach(file -> readers.add(new ArrayList<>()));
        for (int task = 0; task < inputs.length; task++) {
            for (int file : inputs[task]) {
                readers.get(file).add(task);
            }
        }
        placeable = IntStream.range(0, replication.copies() > 0 ? files.size() : 0)
                .filter(file -> files.get(file).producer() < 0)
                .toArray();
    }

    /** The plan as it is. Where replicas are put in place beforehand, they go to its files' readers. */
    Genome of(Schedule plan) {
        int[] node = new int[problem.size()];
        Arrays.setAll(node, plan::node);
        Genome genome = new Genome(plan.byStart(), node, noReplicas());
        for (int file : replication.beforehand() ? placeable : NONE) {
            follow(genome, file);
        }
        return score(genome);
    }

    /** HEFT with noisy ranks. */
    Genome fresh() {
        int[] node = new int[problem.size()];
        Arrays.fill(node, Genome.BEST);
        int[] order = orders.byKey(orders.noisyRanks(problem, random.nextDouble(), true, random), true);
        Genome genome = score(new Genome(order, node, noReplicas()));
        for (int file : placeable) {
            follow(genome, file);
        }
        return placeable.length > 0 ? score(genome) : genome;
    }

    /** The first part of one's order with its nodes, then the rest as the other has them. */
    Genome cross(Genome one, Genome other) {
        Genome child = one.copy();
        int count = random.nextInt(child.order.length + 1);
        boolean[] taken = new boolean[child.order.length];
        for (int i = 0; i < count; i++) {
            taken[child.order[i]] = true;
        }
        for (int task : other.order) {
            if (!taken[task]) {
                child.order[count++] = task;
                child.node[task] = other.node[task];
            }
        }
        for (int file : placeable) {
            if (!taken[readers.get(file).get(0)]) {
                child.replicas[file] = other.replicas[file];
            }
        }
        return child;
    }

    /** Changes a genome that nothing else refers to. */
    Genome mutate(Genome genome) {
        int size = genome.order.length;
        int at = random.nextInt(size);
        int task = genome.order[at];
        switch (random.nextInt(placeable.length > 0 ? 8 : 6)) {
            case 0 -> assign(genome, task, random.nextInt(problem.nodes().size()));
            case 1 -> {
                int reach = 2 * problem.nodes().size();
                int other = genome.order[Math.floorMod(at + random.nextInt(-reach, reach + 1), size)];
                int node = genome.node[task];
                assign(genome, task, genome.node[other]);
                assign(genome, other, node);
            }
            case 2 -> reorder(genome, at);
            case 3 -> {
                reorder(genome, at);
                genome.node[task] = Genome.BEST;
            }
            case 4 -> {
                // A change seldom pays until what comes after it has adapted.
                reorder(genome, at);
                for (int i = at, end = at + 1 + random.nextInt(size - at); i < end; i++) {
                    genome.node[genome.order[i]] = Genome.BEST;
                }
            }
            case 5 -> joinNeighbour(genome, task);
            case 6 -> follow(genome, placeable[random.nextInt(placeable.length)]);
            default -> {
                int file = placeable[random.nextInt(placeable.length)];
                genome.replicas[file] = random.ints(0, problem.nodes().size())
                        .limit(
                                replication.beforehand()
                                        ? replication.copies()
                                        : random.nextInt(replication.copies() + 1))
                        .distinct()
                        .toArray();
                readers.get(file).forEach(reader -> genome.node[reader] = Genome.BEST);
            }
        }
        return genome;
    }

    Genome score(Genome genome) {
        express(genome, scratch);
        double finishes = 0;
        for (int task = 0; task < genome.node.length; task++) {
            genome.node[task] = scratch.node(task);
            finishes += scratch.finish(task) * scratch.finish(task);
        }
        genome.makespan = scratch.makespan();
        genome.fitness = genome.makespan + SLOPE * Math.sqrt(finishes / genome.node.length);
        return genome;
    }

    Schedule schedule(Genome genome) {
        Schedule plan = new Schedule(problem);
        express(genome, plan);
        return plan;
    }

    List<Decision.Replica> replicas(Genome genome) {
        List<Problem.File> files = problem.files();
        return Arrays.stream(placeable)
                .filter(file -> genome.replicas[file].length > 0)
                .mapToObj(file -> new Decision.Replica(
                        files.get(file).path(),
                        Arrays.stream(genome.replicas[file])
                                .mapToObj(node -> problem.nodes().get(node).name())
                                .toList()))
                .toList();
    }

    private void express(Genome genome, Schedule plan) {
        plan.clear();
        for (int file : placeable) {
            if (replication.beforehand() && genome.replicas[file].length > 0) {
                plan.suppose(file, genome.replicas[file]);
            } else {
                for (int node : genome.replicas[file]) {
                    plan.replicate(file, node);
                }
            }
        }
        for (int task : genome.order) {
            plan.place(task, genome.node[task] == Genome.BEST ? plan.bestNode(task) : genome.node[task]);
        }
    }

    private int[][] noReplicas() {
        int[][] replicas = new int[readers.size()][];
        Arrays.fill(replicas, NONE);
        return replicas;
    }

    /** Moves a task, and half the time the replicas of what it reads. */
    private void assign(Genome genome, int task, int node) {
        boolean fits = node != Genome.BEST && problem.seconds(task, node) < Double.POSITIVE_INFINITY;
        genome.node[task] = fits ? node : Genome.BEST;
        if (placeable.length > 0 && random.nextBoolean()) {
            for (int file : inputs[task]) {
                if (genome.replicas[file].length > 0) {
                    follow(genome, file);
                }
            }
        }
    }

    /** Sends the task to the node of a predecessor or successor, or of another reader of its files. */
    private void joinNeighbour(Genome genome, int task) {
        List<Integer> near = new ArrayList<>();
        Arrays.stream(orders.before[task]).forEach(near::add);
        Arrays.stream(orders.after[task]).forEach(near::add);
        if (inputs[task].length > 0) {
            near.addAll(readers.get(inputs[task][random.nextInt(inputs[task].length)]));
        }
        assign(genome, task, near.isEmpty() ? Genome.BEST : genome.node[near.get(random.nextInt(near.size()))]);
    }

    /** Puts a file's replicas on its readers' nodes, one in each of their groups before any gets a second. */
    private void follow(Genome genome, int file) {
        List<Integer> nodes = new ArrayList<>();
        for (int reader : readers.get(file)) {
            if (genome.node[reader] != Genome.BEST) {
                nodes.add(genome.node[reader]);
                Collections.swap(nodes, nodes.size() - 1, random.nextInt(nodes.size()));
            }
        }
        Set<String> groups = new HashSet<>();
        Set<Integer> chosen = new LinkedHashSet<>();
        for (int node : nodes) {
            if (groups.add(problem.nodes().get(node).group())) {
                chosen.add(node);
            }
        }
        chosen.addAll(nodes);
        if (!chosen.isEmpty()) {
            genome.replicas[file] = chosen.stream()
                    .limit(replication.copies())
                    .mapToInt(node -> node)
                    .toArray();
        }
    }

    /** Moves the task at that place anywhere between its last predecessor and its first successor. */
    private void reorder(Genome genome, int at) {
        int[] order = genome.order;
        int task = order[at];
        int[] place = new int[order.length];
        for (int i = 0; i < order.length; i++) {
            place[order[i]] = i;
        }
        int low = Arrays.stream(orders.before[task])
                .map(other -> place[other] + 1)
                .max()
                .orElse(0);
        int high = Arrays.stream(orders.after[task])
                .map(other -> place[other])
                .min()
                .orElse(order.length);
        int to = random.nextInt(low, high);
        if (to < at) {
            System.arraycopy(order, to, order, to + 1, at - to);
        } else {
            System.arraycopy(order, at + 1, order, at, to - at);
        }
        order[to] = task;
    }
}
