package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.input.StoredDomain;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.output.Outcome;
import org.dandori.manager.core.state.JobGraph;
import org.dandori.manager.core.state.Timers;
import org.dandori.policy.Claim;
import org.dandori.table.Command;
import org.dandori.table.Migrate;
import org.dandori.table.Task;

/** A core with faultless, instant agents whose tasks take {@code work} seconds, for tests that tell one story. */
final class Rig {
    final MemoryStore store = new MemoryStore();
    final List<Begun> begun = new ArrayList<>();
    final List<ToScheduler> toSchedulers = new ArrayList<>();
    final List<String> notices = new ArrayList<>();
    final List<String> notes = new ArrayList<>();
    double now = 1000;

    /** How a task ends on a node. */
    BiFunction<String, Task, Ending> endings = (node, task) -> Ending.exited(0, task.work());

    /** Whether a node's agent drops a start without a word. */
    BiPredicate<String, Task> drops = (node, task) -> false;

    int probes;

    /** What a scheduler does with a view before it answers; null never answers. */
    Consumer<ToScheduler.View> scheduler = view -> {};

    private final Timers timers = new Timers();
    private final Map<Long, String> nodes = new LinkedHashMap<>();
    private final Map<String, Inventory> inventories = new LinkedHashMap<>();
    private final Map<String, Sample> samples = new HashMap<>();
    private final Map<Long, Tree> processes = new LinkedHashMap<>();
    private final Map<Long, Effect> answers = new HashMap<>();
    private Domain domain = new Domain(StoredDomain.EMPTY, "ada", now);
    private long serial;
    private long schedulerSession;
    private double wakeAt;
    private boolean due = true;

    /** A run that began. */
    record Begun(double time, String node, ToAgent.Start start) {
        String task() {
            return start.task().id();
        }
    }

    private static final class Tree {
        final String node;
        final ToAgent.Start start;
        double left;
        double since = -1;
        boolean queued;

        Tree(String node, ToAgent.Start start) {
            this.node = node;
            this.start = start;
            left = start.task().work();
        }
    }

    /** The files that nodes were told to delete. */
    final List<FileEntry> discarded = new ArrayList<>();

    Rig() {
        beat();
    }

    static Task.Builder task(String id, double seconds) {
        return Task.builder(id, new Command.Argv(List.of("work"))).work(seconds);
    }

    static List<Task> many(String prefix, int count, double seconds) {
        return IntStream.range(0, count)
                .mapToObj(index -> task(prefix + index, seconds).build())
                .toList();
    }

    Rig node(String name, int cpus) {
        return node(name, Inventories.plain(cpus, 16, 0, 1, ""));
    }

    Rig node(String name, Inventory inventory) {
        inventories.put(name, inventory);
        nodes.values().remove(name);
        nodes.put(++serial, name);
        tell(new Event.AgentConnected(serial, name, "ada"));
        List<Long> runs = processes.keySet().stream()
                .filter(run -> processes.get(run).node.equals(name))
                .toList();
        say(name, new FromAgent.Register("life", inventory, Sample.IDLE, runs, List.of()));
        return run(0);
    }

    Rig user(String name, int priority) {
        ask("ada", new DomainRequest.SetUser(name, true, null, null, priority, null, null, null));
        return this;
    }

    /** Adds the members too. */
    Rig team(String name, double share, String... members) {
        ask("ada", new DomainRequest.SetTeam(name, true, share, null));
        for (String member : members) {
            ask("ada", new DomainRequest.SetUser(member, true, null, null, null, null, null, null, name));
        }
        return this;
    }

    void sample(String node, Sample sample) {
        samples.put(node, sample);
        say(node, new FromAgent.Heartbeat(0, sample));
        run(0);
    }

    /** The node's agent dies without a word. */
    void unplug(String node) {
        nodes.values().remove(node);
        processes.values().removeIf(process -> process.node.equals(node));
    }

    /** The node's agent is cut off, and its tasks go on. {@link #node} brings it back. */
    void silence(String node) {
        nodes.values().remove(node);
    }

    void restartManager() {
        domain = new Domain(store.read(), "ada", now);
        List.copyOf(nodes.values()).forEach(name -> node(name, inventories.get(name)));
    }

    void attachScheduler(String user) {
        schedulerSession = ++serial;
        tell(new Event.SchedulerConnected(schedulerSession, user));
        tell(new Event.SchedulerSaid(schedulerSession, new FromScheduler.Attach("test")));
        run(0);
    }

    void claim(String job, Claim... claims) {
        List<FromScheduler.Wish> wishes =
                Arrays.stream(claims).map(FromScheduler.Wish::of).toList();
        tell(new Event.SchedulerSaid(
                schedulerSession, new FromScheduler.Plan(job, false, wishes, List.of(), false, false)));
    }

    void tellAsScheduler(FromScheduler message) {
        tell(new Event.SchedulerSaid(schedulerSession, message));
    }

    void predict(String job, double finish) {
        tell(new Event.SchedulerSaid(schedulerSession, new FromScheduler.Prediction(job, finish, List.of())));
    }

    String submit(String user, Task... tasks) {
        return submit(user, List.of(tasks));
    }

    String submit(String user, List<Task> tasks) {
        return submit(user, JobSpec.plain("job", "", ""), tasks);
    }

    String submitToScheduler(String user, Task... tasks) {
        return submit(user, JobSpec.plain("job", "", "test"), List.of(tasks));
    }

    String submit(String user, JobSpec spec, List<Task> tasks) {
        long ticket = ++serial;
        store.tables.put("key" + ticket, tasks);
        tell(new Event.Submitted(ticket, user, "key" + ticket, spec, JobGraph.of(tasks), List.of(), List.of()));
        Submission.Submitted submitted = (Submission.Submitted) answer(ticket);
        notes.addAll(submitted.notes());
        return submitted.job();
    }

    <R> R ask(String user, Request<R> request) {
        return ask(new Caller.OfUser(user), request);
    }

    @SuppressWarnings("unchecked")
    <R> R ask(Caller caller, Request<R> request) {
        long ticket = ++serial;
        tell(new Event.Asked(ticket, caller, request));
        run(0);
        if (answers.get(ticket) instanceof Effect.Load load) {
            tell(new Event.Loaded(store.whole(load.job())));
            return ask(caller, request);
        }
        return (R) answer(ticket);
    }

    /** Asks as the task's latest run, and gives the answer once there is one. */
    <R> Supplier<R> askAsTask(String task, Request<R> request) {
        Begun run = runsOf(task).get(runsOf(task).size() - 1);
        long ticket = ++serial;
        tell(new Event.Asked(
                ticket,
                new Caller.OfTask(run.node(), run.start().job(), run.start().run()),
                request));
        run(0);
        @SuppressWarnings("unchecked")
        Supplier<R> answer = () -> answers.containsKey(ticket) ? (R) answer(ticket) : null;
        return answer;
    }

    JobSummary job(String job) {
        return ask("ada", new JobRequest.GetStatus(job, "", List.of(), 0, 0)).summary();
    }

    TaskStatus status(String job, String task) {
        return ask("ada", new JobRequest.GetStatus(job, task, List.of(), 0, 1))
                .tasks()
                .get(0);
    }

    String why(String job, String task) {
        JobRequest.Reason reason =
                ask("ada", new JobRequest.Why(job, task)).tasks().get(0);
        return reason.reason() + " " + reason.details();
    }

    List<Begun> runsOf(String task) {
        return begun.stream().filter(run -> run.task().equals(task)).toList();
    }

    Rig run(double seconds) {
        double end = now + seconds;
        while (due || Math.min(wakeAt, timers.next()) <= end) {
            now = due ? now : Math.max(now, Math.min(wakeAt, timers.next()));
            timers.fire(now);
            due = false;
            Outcome outcome = domain.advance(now);
            wakeAt = outcome.wakeAt();
            store.commit(outcome.changes());
            outcome.effects().forEach(this::carryOut);
        }
        now = end;
        return this;
    }

    void tell(Event event) {
        domain.handle(now, event);
        due = true;
    }

    void say(String node, FromAgent message) {
        nodes.forEach((session, name) -> {
            if (name.equals(node)) {
                tell(new Event.AgentSaid(session, message));
            }
        });
    }

    private Object answer(long ticket) {
        run(0);
        if (answers.get(ticket) instanceof Effect.Refuse refuse) {
            throw new RefusedException(refuse.refusal());
        }
        return ((Effect.Reply) answers.get(ticket)).value();
    }

    private void beat() {
        nodes.values().forEach(node -> say(node, new FromAgent.Heartbeat(0, samples.getOrDefault(node, Sample.IDLE))));
        timers.at(now + 5, this::beat);
    }

    private void carryOut(Effect effect) {
        if (effect instanceof Effect.TellAgent tell && nodes.containsKey(tell.session())) {
            obey(nodes.get(tell.session()), tell.message());
        } else if (effect instanceof Effect.TellScheduler tell) {
            toSchedulers.add(tell.message());
            if (tell.message() instanceof ToScheduler.View view && scheduler != null) {
                scheduler.accept(view);
                tell(new Event.SchedulerSaid(tell.session(), new FromScheduler.Seen(view.version())));
            }
        } else if (effect instanceof Effect.Reply reply) {
            answers.put(reply.ticket(), reply);
        } else if (effect instanceof Effect.Refuse refuse) {
            answers.put(refuse.ticket(), refuse);
        } else if (effect instanceof Effect.Load load) {
            answers.put(load.ticket(), load);
        } else if (effect instanceof Effect.Notice notice) {
            notices.add(notice.text());
        }
    }

    private void obey(String node, ToAgent message) {
        if (message instanceof ToAgent.AboutFiles about && about.order() instanceof FileOrder.Discard discard) {
            discarded.addAll(discard.files());
        }
        if (message instanceof ToAgent.Start probe && probe.isProbe()) {
            probes++;
            if (!processes.containsKey(probe.run())) {
                say(node, FromAgent.Exited.of(probe.run(), Ending.of(Ending.Kind.LOST, "", 0)));
            }
        } else if (message instanceof ToAgent.Start start && !drops.test(node, start.task())) {
            Tree process = new Tree(node, start);
            process.queued = processes.containsKey(start.after());
            processes.put(start.run(), process);
            if (!process.queued) {
                begin(process);
            }
        } else if (message instanceof ToAgent.Freeze freeze && processes.containsKey(freeze.run())) {
            Tree process = processes.get(freeze.run());
            process.left -= process.since < 0 ? 0 : now - process.since;
            process.since = -1;
        } else if (message instanceof ToAgent.Thaw thaw
                && processes.containsKey(thaw.run())
                && processes.get(thaw.run()).since < 0) {
            compute(processes.get(thaw.run()));
        } else if (message instanceof ToAgent.Recall recall
                && processes.containsKey(recall.run())
                && processes.get(recall.run()).queued) {
            end(processes.get(recall.run()), Ending.of(Ending.Kind.RECALLED, "", 0), null);
        } else if (message instanceof ToAgent.Stop stop && processes.containsKey(stop.run())) {
            Tree process = processes.get(stop.run());
            double seconds = process.start.task().work() - process.left + (process.since < 0 ? 0 : now - process.since);
            end(
                    process,
                    Ending.of(stop.save() ? Ending.Kind.SAVED : Ending.Kind.STOPPED, "", seconds),
                    stop.save()
                            ? new SavedState("state", 1, process.start.task().migrate() == Migrate.SNAPSHOT, seconds)
                            : null);
        }
    }

    private void begin(Tree process) {
        process.queued = false;
        begun.add(new Begun(now, process.node, process.start));
        compute(process);
    }

    private void compute(Tree process) {
        double since = now;
        process.since = since;
        timers.at(now + process.left, () -> {
            if (process.since == since && processes.containsKey(process.start.run())) {
                end(process, endings.apply(process.node, process.start.task()), null);
            }
        });
    }

    private void end(Tree process, Ending ending, SavedState saved) {
        processes.remove(process.start.run());
        say(process.node, new FromAgent.Exited(process.start.run(), ending, saved, List.of()));
        for (Tree next : List.copyOf(processes.values())) {
            if (next.queued && next.start.after() == process.start.run()) {
                if (process.queued) {
                    end(next, ending, null);
                } else {
                    begin(next);
                }
            }
        }
    }
}
