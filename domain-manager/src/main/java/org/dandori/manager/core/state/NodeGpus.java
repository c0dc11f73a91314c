package org.dandori.manager.core.state;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.dandori.internal.gpu.GpuReport;
import org.dandori.internal.gpu.GpuStatus;
import org.dandori.internal.gpu.GpuUse;
import org.dandori.internal.gpu.GpuWords;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Sizes;
import org.dandori.policy.Gpu;
import org.dandori.policy.GpuChoice;
import org.dandori.table.GpuNeeds;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** A node's GPUs: what its agent last said of them, and what its runs hold. */
public final class NodeGpus {
    private final NodeEntry node;
    private GpuReport report = GpuReport.NONE;
    private @Nullable Inventory described;
    private List<Gpu> installed = List.of();

    NodeGpus(NodeEntry node) {
        this.node = node;
    }

    /**
     * Tells whether tasks can now have other devices than before.
     *
     * @param news null from an agent that does not report
     */
    public boolean adopt(@Nullable GpuReport news) {
        List<Gpu> before = offered();
        report = news == null ? GpuReport.NONE : news;
        Inventory inventory = node.inventory();
        if (news != null
                && !(news.devices().equals(inventory.gpuDevices())
                        && news.problem().equals(inventory.gpuProblem()))) {
            node.inventory.set(inventory.withGpus(news));
        }
        return !offered().equals(before);
    }

    /** The devices as if nothing used them. */
    public List<Gpu> installed() {
        if (described == null
                || !described.gpuDevices().equals(node.inventory().gpuDevices())
                || described.gpus() != node.inventory().gpus()) {
            described = node.inventory();
            installed = described.installedGpus();
        }
        return installed;
    }

    /** The devices as other programs leave them, without any task. */
    public List<Gpu> offered() {
        Inventory inventory = node.inventory();
        return inventory.gpus() == 0
                ? List.of()
                : IntStream.range(0, inventory.gpus())
                        .mapToObj(place -> inventory.gpuDevice(place).offer(report.use(place)))
                        .toList();
    }

    /** What is free now. */
    public GpuRoom room() {
        return roomBeside(run -> true);
    }

    /** What would be free if only these runs stayed. */
    public GpuRoom roomBeside(Predicate<LiveRun> stays) {
        return new GpuRoom(() -> beside(offered(), stays));
    }

    /** As {@link #roomBeside}, once other programs have left too. */
    public GpuRoom mostBeside(Predicate<LiveRun> stays) {
        return new GpuRoom(() -> beside(installed(), stays));
    }

    private List<Gpu> beside(List<Gpu> empty, Predicate<LiveRun> stays) {
        List<Gpu> left = empty;
        for (LiveRun run : empty.isEmpty() ? Set.<LiveRun>of() : node.runs) {
            if (run.charged.gpus() > 0 && stays.test(run)) {
                left = GpuChoice.less(left, run.attempt.task.spec(), run.gpus);
            }
        }
        return left;
    }

    /**
     * The devices for one of the task's processes, which has been found to fit. Where it can, it leaves those that
     * others have reserved.
     *
     * @param model the one that its claim asked for
     */
    public List<Integer> choose(TaskEntry task, String model) {
        if (task.like().gpus() == 0) {
            return List.of();
        }
        GpuRoom unreserved = room();
        node.reservations.stream()
                .filter(reservation -> reservation.holdsBack(task, node))
                .forEach(reservation -> unreserved.reserve(reservation, node));
        List<Integer> places = unreserved.choose(task.spec(), model);
        return places.isEmpty() ? room().choose(task.spec(), model) : places;
    }

    /** How many devices tasks hold, in whole or in part. */
    public int held() {
        return (int)
                room().devices().stream().filter(gpu -> gpu.freeShare() < 1).count();
    }

    public List<GpuStatus> statuses() {
        List<Gpu> devices = room().devices();
        return IntStream.range(0, devices.size())
                .mapToObj(place -> new GpuStatus(devices.get(place), node.up() ? report.use(place) : GpuUse.UNKNOWN))
                .toList();
    }

    /** Why the node could never give the task its GPUs; empty if it could. */
    public String misfit(Task task) {
        if (task.gpus() == 0 || GpuChoice.count(installed(), task) > 0) {
            return "";
        }
        String problem = node.inventory().gpuProblem();
        return "needs " + GpuWords.needs(task) + ", the node has " + installed().size()
                + (installed().size() < task.gpus() ? "" : ": " + GpuWords.kinds(installed().stream(), task))
                + (problem.isEmpty() ? "" : "; " + problem);
    }

    /** What keeps the task from each device that is of the right kind; empty if it can have enough of them now. */
    public String obstacle(TaskEntry task) {
        GpuRoom room = room();
        if (room.count(task) > 0) {
            return "";
        }
        StringJoiner text = new StringJoiner("; ").add("needs " + GpuWords.needs(task.spec()));
        for (int place = 0; place < installed().size(); place++) {
            if (installed().get(place).suits(task.spec())) {
                text.add("GPU " + place + " " + condition(room.devices().get(place), report.use(place), task));
            }
        }
        return text.toString();
    }

    private static String condition(Gpu gpu, GpuUse use, TaskEntry task) {
        if (!gpu.open()) {
            return "is not given out: " + use.withheld();
        } else if (!gpu.suits(task.spec())) {
            return "has " + Sizes.format(gpu.memory()) + " beside what other programs use";
        } else if (gpu.roomFor(task.spec()) > 0) {
            return task.gpuModel.isEmpty() || task.gpuModel.equals(gpu.model())
                    ? "is free"
                    : "is free, but its policy chose the " + task.gpuModel;
        } else if (gpu.freeShare() < GpuNeeds.LEAST_SHARE) {
            return "is taken";
        }
        return "has a share of " + GpuWords.figure(gpu.freeShare())
                + (gpu.memory() > 0 ? " and " + Sizes.format(gpu.freeMemory()) : "") + " left";
    }

    /** Says which of the attempt's GPUs do no work; empty if all do, or nothing is known. */
    public static String idleNote(LiveAttempt attempt) {
        if (attempt.task.like().gpus() == 0 || attempt.frozen()) {
            return "";
        }
        List<String> names = new ArrayList<>();
        double seconds = Double.POSITIVE_INFINITY;
        for (LiveRun run : attempt.runs) {
            for (GpuReport.Idle idle : run.node.gpus.report.idle()) {
                if (idle.run() == run.number && run.node.up()) {
                    names.add(idle.device() + (attempt.runs.size() > 1 ? " on " + run.node.name : ""));
                    seconds = Math.min(seconds, idle.seconds());
                }
            }
        }
        return names.isEmpty()
                ? ""
                : (names.size() == 1 ? "its GPU " + names.get(0) + " has" : "its GPUs " + Wording.some(names) + " have")
                        + " been idle for " + Durations.format(seconds);
    }
}
