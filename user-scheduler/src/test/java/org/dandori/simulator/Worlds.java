package org.dandori.simulator;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.dandori.engine.custom.PolicyLoader;
import org.dandori.internal.format.value.Document;
import org.dandori.planning.DescribedDomain;
import org.dandori.planning.DomainFile;
import org.dandori.policy.Budget;
import org.dandori.table.Command;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** Small domains and tables for tests. */
public final class Worlds {
    private Worlds() {}

    public static Task.Builder task(String id, double work) {
        return Task.builder(id, new Command.Shell("./step " + id)).kind("step").work(work);
    }

    public static TaskTable table(Task.Builder... tasks) {
        return TaskTable.of("job", Stream.of(tasks).map(Task.Builder::build).toList());
    }

    public static DescribedDomain domain(String yaml) {
        return DomainFile.from(Document.parse(yaml, "domain.yaml"));
    }

    public static Trial trial(String policy) {
        return new Trial(policy, name -> PolicyLoader.load(name, line -> {}), () -> Budget.steps(10), 1);
    }

    public static Result run(DescribedDomain domain, TaskTable table, String policy) {
        return Simulator.run(RunConditions.quiet(table, domain.nodes(), domain, 0), trial(policy));
    }

    /** A graph in which every task reads its predecessors' files. */
    public static TaskTable graph(long seed, int size, int mostCpus) {
        SplittableRandom dice = new SplittableRandom(seed);
        List<Task> tasks = new ArrayList<>();
        Map<String, DataFile> files = new LinkedHashMap<>();
        for (int i = 0; i < size; i++) {
            List<String> after = i < 4
                    ? List.of()
                    : dice.ints(dice.nextInt(3), 0, i)
                            .distinct()
                            .mapToObj(j -> "t" + j)
                            .toList();
            files.put("t" + i, new DataFile(dice.nextInt(40_000_000), List.of(), false));
            tasks.add(task("t" + i, dice.nextInt(8) == 0 ? 0 : dice.nextDouble(1, 60))
                    .cpus(1 + dice.nextInt(mostCpus))
                    .after(after)
                    .inputs(after)
                    .outputs(List.of("t" + i))
                    .build());
        }
        return new TaskTable("graph", null, tasks, files);
    }
}
