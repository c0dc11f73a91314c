package org.dandori.policies;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.dandori.planning.Evolution;
import org.dandori.planning.Greedy;
import org.dandori.planning.ListScheduling;
import org.dandori.policy.Parameters;
import org.dandori.policy.Policy;
import org.dandori.policy.plan.Problem;
import org.dandori.policy.plan.Schedule;

/** The built-in policies, by name. */
public final class Policies {
    public static final String DEFAULT = "auto";
    public static final String FALLBACK = "fifo";

    private static final String EFFORT = "effort=0.02: the part of a running job's length to spend searching";

    private static final List<Entry> ALL = List.of(
            new Entry(
                    "auto",
                    "The default. Plans at once, improves the plan in the background and follows what happens.",
                    List.of(
                            EFFORT,
                            "data=true: count the time that files take to move",
                            "copies=true: race a second copy of a late repeatable task",
                            "moves=true: move a running task where that clearly pays"),
                    Auto::new),
            new Entry(
                    "ordered",
                    "Smallest order first; of those that start together, the most work on the fastest node.",
                    List.of(),
                    parameters -> new Ordered()),
            new Entry("fifo", "Table order on any node that fits.", List.of(), parameters -> new Fifo()),
            new Entry("random", "A random task on a random node.", List.of(), parameters -> new RandomPolicy()),
            planner("min-min", "Always places the ready task that can end soonest.", Greedy.MIN_MIN::plan, true),
            planner("max-min", "Always places the ready task whose soonest end is latest.", Greedy.MAX_MIN::plan, true),
            planner(
                    "sufferage",
                    "Always places the ready task that would lose most without its best node.",
                    Greedy.SUFFERAGE::plan,
                    true),
            planner("best-of-three", "The shortest plan of min-min, max-min and sufferage.", Greedy::bestOfThree, true),
            planner("heft", "The longest path first, each task where it ends first.", ListScheduling::heft, false),
            planner(
                    "peft",
                    "Like heft, but looks ahead at what each node means for the tasks that follow.",
                    ListScheduling::peft,
                    false),
            new Entry(
                    "genetic",
                    "Breeds task orders, nodes and the places of files' replicas, from the greedy plans.",
                    List.of("population=24: plans kept", Searches.REPLICAS, Searches.BEFOREHAND, EFFORT),
                    Searches::genetic),
            new Entry(
                    "annealing",
                    "Simulated annealing over task orders, nodes and replicas.",
                    List.of(Searches.REPLICAS, Searches.BEFOREHAND, EFFORT),
                    Searches::annealing),
            new Entry(
                    "adaptive",
                    "For iterative programs: learns each task's time and uses the fewest workers that keep the pace.",
                    List.of("slack=0.03: how much longer than with all workers an iteration may take"),
                    Adaptive::new),
            new Entry(
                    "ring",
                    "Tasks go round each group's nodes, which take them by their own judgement.",
                    RingPolicy.PARAMETERS,
                    RingPolicy::new));

    private Policies() {}

    /** @param parameters each as {@code name=default: meaning} */
    public record Entry(String name, String summary, List<String> parameters, Function<Parameters, Policy> factory) {}

    public static List<Entry> all() {
        return ALL;
    }

    public static Optional<Entry> find(String name) {
        return ALL.stream().filter(entry -> entry.name().equalsIgnoreCase(name)).findFirst();
    }

    /**
     * Makes the policy for one job from {@code NAME} or {@code NAME:parameter=value,...}.
     *
     * @throws IllegalArgumentException for an unknown name or a bad parameter, with a message for the user
     */
    public static Policy create(String text) {
        int colon = text.indexOf(':');
        return colon < 0
                ? create(text, Parameters.none())
                : create(text.substring(0, colon), Parameters.parse(text.substring(colon + 1)));
    }

    public static Policy create(String name, Parameters parameters) {
        Entry entry = find(name)
                .orElseThrow(() -> new IllegalArgumentException("there is no policy '" + name
                        + "'; the built-in ones are "
                        + String.join(", ", ALL.stream().map(Entry::name).toList())));
        Policy policy = entry.factory().apply(parameters);
        parameters.requireAllRead(entry.name());
        return policy;
    }

    private static Entry planner(String name, String summary, Function<Problem, Schedule> method, boolean quadratic) {
        return new Entry(
                name,
                summary,
                List.of(),
                parameters -> new Planning(
                        (problem, resumed, budget, random) -> new Evolution.Result(method.apply(problem), List.of()),
                        new Planning.Habits(0, false, true, quadratic)));
    }
}
