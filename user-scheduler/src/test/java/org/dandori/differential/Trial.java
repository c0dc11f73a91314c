package org.dandori.differential;

import static org.awaitility.Awaitility.await;
import static org.dandori.differential.Workflow.TABLE;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.differential.Domains.Kill;
import org.dandori.differential.Step.Kind;
import org.dandori.differential.Step.Trait;
import org.dandori.differential.Traps.Failure;
import org.dandori.differential.Traps.Held;

/** One seed: a workflow, and a few episodes in its life. Each episode ends with a job that is done, and a comparison. */
final class Trial {
    /** A restart costs as much as several seeds. A prime, so that kills meet every {@link Sight}. */
    private static final int SEEDS_A_KILL = 11;

    private static final List<Sight> SIGHTS = List.of(Sight.values());
    private static final List<Kill> KILLS = List.of(Kill.values());

    private final int seed;
    private final Sight sight;
    private final Domains domains;
    private final Tally tally;
    private final List<String> story = new ArrayList<>();
    private final Dice episodes;
    private final Traps traps;
    private final Project project;
    private final Edits edits;
    private final User user;

    /** @param hooks the folder that the hook is in */
    Trial(int seed, Domains domains, Path hooks, Tally tally) throws IOException {
        this.seed = seed;
        this.domains = domains;
        this.tally = tally;
        episodes = new Dice(seed);
        sight = SIGHTS.get(seed % SIGHTS.size());
        Path scratch = hooks.resolve("seed-" + seed);
        traps = new Traps(scratch);
        Workflow workflow = Generator.generate(episodes.fork(), sight, new Commands(traps.hook()));
        story.add(sight.description + "\n" + workflow.summary());
        project = new Project(domains.folders(sight).resolve("seed-" + seed), scratch, workflow, traps, story);
        edits = new Edits(project, sight);
        user = new User(domains, sight, project, story, tally);
    }

    /** Returns the story, if it went wrong. */
    Optional<String> run() throws IOException {
        try {
            int count = episodes.between(3, 4);
            int withKill = seed % SEEDS_A_KILL == 0 ? episodes.between(0, count - 1) : -1;
            for (int index = 0; index < count; index++) {
                Dice dice = episodes.fork();
                if (index > 0) {
                    edits.betweenRuns(dice);
                }
                episode(dice, index == withKill);
                compare();
                if (index == count - 1 || episodes.chance(20)) {
                    rerunUnchanged();
                }
            }
            return Optional.empty();
        } catch (Exception | AssertionError fault) {
            traps.clear();
            return Optional.of("Seed %d fails in %s: %s%n%s%n%s"
                    .formatted(
                            seed,
                            project.folder(),
                            String.join("\n", story),
                            fault instanceof AssertionError ? "==> " + fault.getMessage() : "==> " + fault,
                            user.giveUp()));
        }
    }

    private void episode(Dice dice, boolean withKill) throws Exception {
        Step step = dice.oneOf(project.workflow().steps());
        int roll = dice.between(1, 100);
        if (withKill) {
            killProcess(step, dice);
        } else if (roll <= 30) {
            runPlainly(dice);
        } else if (roll <= 55) {
            fail(step, dice);
        } else if (roll <= 70) {
            overlap(step, dice);
        } else if (roll <= 78) {
            runInTwoParts(dice);
        } else if (roll <= 87) {
            editMeanwhile(step, dice);
        } else if (roll <= 97) {
            cancel(step, dice);
        } else {
            killClient(step, dice);
        }
    }

    private void runPlainly(Dice dice) throws Exception {
        switch (dice.between(1, 8)) {
            case 1 -> done(user.type("run", TABLE, "--force"));
            case 2, 3 -> done(user.type("wait", submit(TABLE)));
            default -> done(user.type("run", TABLE));
        }
    }

    private void fail(Step step, Dice dice) throws Exception {
        boolean child = step.kind() == Kind.PARENT && dice.chance(60);
        boolean mayOmit = step.kind() == Kind.FILE || step.kind() == Kind.SWEEP || step.kind() == Kind.PARENT;
        Failure failure = dice.oneOf(mayOmit ? List.of(Failure.values()) : List.of(Failure.EXIT, Failure.KILL));
        boolean once = dice.chance(50);
        String id = child ? step.childId() : step.id();
        edits.touch(step, dice);
        story.add("plant " + failure + " in " + id + (once ? ", once" : ""));
        traps.fail(id, failure, once);
        Predicate<String> results =
                path -> !path.endsWith("/") && (child ? path.equals(step.childOutput()) : step.covers(path));
        Snapshot before = Snapshot.of(project.folder()).only(results);
        Result result = user.type("run", TABLE, "--json");
        traps.clear();
        boolean struck = traps.struck() > 0;
        tally.add("planted failures, by " + failure, traps.struck());
        // A single failure may be retried, or strike an attempt that a kill or a second copy makes void.
        if (!struck || (once && (result.status() == 0 || (step.has(Trait.RETRIES) && !child)))) {
            done(result);
            return;
        }
        check(
                result.status() == 1 && result.err().contains(id),
                "it should fail and name " + id + ":\n" + result.err());
        tally.add("jobs that failed as planted", 1);
        boolean anotherWrites = (step.kind() == Kind.SWEEP && once)
                || (step.kind() == Kind.UPDATE && !project.workflow().sources().containsKey(step.output()));
        if (!anotherWrites && !step.has(Trait.TEMPORARY) && !project.workflow().isUndone(step)) {
            List<String> lost = Snapshot.of(project.folder()).only(results).differences(before);
            check(lost.isEmpty(), "a failed attempt changed the earlier result: " + lost);
        }
        recover(result.json().get("id").asText(), Optional.of(step), dice);
    }

    /** After a job that failed or was cancelled: {@code retry}, or a new run. */
    private void recover(String job, Optional<Step> failed, Dice dice) throws Exception {
        if (dice.chance(50)) {
            if (failed.isPresent()) {
                edits.mend(failed.get(), dice);
            }
            done(user.type("retry", job));
            done(user.type("wait", job));
        } else {
            if (dice.chance(50)) {
                edits.betweenRuns(dice);
            }
            done(user.type("run", TABLE));
        }
    }

    private void overlap(Step step, Dice dice) throws Exception {
        hold(step, dice);
        Future<Result> first = user.start("run", TABLE);
        Optional<Held> held = awaitHeld(first::isDone);
        if (dice.chance(60)) {
            edits.touch(dice.oneOf(project.workflow().steps()), dice);
        }
        String second = dice.chance(25) && held.isPresent()
                ? submit(TABLE, "--after", held.get().job())
                : submit(TABLE);
        tally.add("overlapping runs", held.isPresent() ? 1 : 0);
        releaseSoon(dice);
        done(user.type("wait", second));
        done(user.finish(first));
    }

    private void runInTwoParts(Dice dice) throws Exception {
        int cut = project.workflow().cut();
        if (cut == 0) {
            runPlainly(dice);
            return;
        }
        hold(dice.oneOf(project.workflow().steps().subList(0, cut)), dice);
        String first = submit(Workflow.FIRST_PART);
        String second = submit(Workflow.SECOND_PART, "--after", first);
        tally.add("runs in two jobs, with --after", 1);
        releaseSoon(dice);
        done(user.type("wait", first, second));
    }

    /** What the first run makes is a mixture, which the second must not take for the result of either version. */
    private void editMeanwhile(Step step, Dice dice) throws Exception {
        hold(step, dice);
        Future<Result> first = user.start("run", TABLE);
        tally.add("edits during a run", awaitHeld(first::isDone).isPresent() ? 1 : 0);
        edits.touch(step, dice);
        release();
        done(user.finish(first));
        if (dice.chance(60)) {
            project.undo();
        }
        done(user.type("run", TABLE));
    }

    private void cancel(Step step, Dice dice) throws Exception {
        hold(step, dice);
        Future<Result> run = user.start("run", TABLE);
        Optional<Held> held = awaitHeld(run::isDone);
        if (held.isEmpty()) {
            release();
            done(user.finish(run));
            return;
        }
        done(user.type("cancel", held.get().job()));
        tally.add("kills: cancel", 1);
        Result result = user.finish(run);
        release();
        check(
                result.status() == 1 && result.err().contains("cancelled"),
                "it should say that it was cancelled:\n" + result.err());
        recover(held.get().job(), Optional.empty(), dice);
    }

    private void killClient(Step step, Dice dice) throws Exception {
        hold(step, dice);
        Process client = user.startProcess("run", TABLE);
        Optional<Held> held;
        try {
            held = awaitHeld(() -> !client.isAlive());
        } finally {
            client.destroyForcibly().waitFor();
        }
        story.add("kill the client");
        tally.add("kills: client", held.isPresent() ? 1 : 0);
        release();
        if (held.isEmpty() || dice.chance(50)) {
            done(user.type("run", TABLE));
        }
        if (held.isPresent()) {
            done(user.type("wait", held.get().job()));
        }
    }

    private void killProcess(Step step, Dice dice) throws Exception {
        // The kinds take turns, out of step with the sights.
        int turn = seed / SEEDS_A_KILL;
        Kill kill = KILLS.get((turn - turn / SIGHTS.size()) % KILLS.size());
        String anyNode = dice.oneOf(Domains.NODES);
        if (dice.chance(20)) {
            kill(kill, anyNode);
            done(user.type("run", TABLE));
            return;
        }
        hold(step, dice);
        Future<Result> run = user.start("run", TABLE);
        kill(kill, awaitHeld(run::isDone).map(Held::node).orElse(anyNode));
        release();
        done(user.finish(run));
    }

    private void kill(Kill kill, String node) throws IOException, InterruptedException {
        String victim = sight == Sight.ALONE ? "private domain" : kill.name().toLowerCase(Locale.ROOT);
        story.add("kill the " + victim + (victim.equals("agent") || victim.equals("node") ? " " + node : ""));
        tally.add("kills: " + victim, 1);
        domains.kill(kill, sight, node);
    }

    private void rerunUnchanged() throws Exception {
        story.add("change nothing");
        Result result = user.type("run", TABLE, "--json");
        done(result);
        Set<String> needless = new TreeSet<>(traps.ran());
        for (JsonNode task : result.json().get("tasks")) {
            // Another seed's kill may have taken the node that was to decide, and nobody knows what it had begun.
            if (task.get("attemptCount").asInt() > 1) {
                needless.remove(task.get("id").asText().split("-", 2)[0]);
            }
        }
        needless.removeAll(project.workflow().neverUpToDate());
        check(needless.isEmpty(), "nothing changed, but these ran: " + needless);
        tally.add("unchanged reruns", 1);
        compare();
    }

    private void compare() throws IOException {
        List<String> faults = project.faults();
        check(faults.isEmpty(), "exit 0, but:\n  " + String.join("\n  ", faults) + "\nThese ran: " + traps.ran());
        try {
            // A node deletes them, perhaps a moment after the job's end.
            await().atMost(Duration.ofSeconds(30))
                    .pollDelay(Duration.ZERO)
                    .pollInSameThread()
                    .until(() -> project.temporariesLeft().isEmpty());
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("temporaries are left: " + project.temporariesLeft(), e);
        }
        tally.add("comparisons", 1);
        tally.add("attempts", traps.ran().size());
        traps.forget();
    }

    /** Gives the step a reason to run, and has it wait halfway. */
    private void hold(Step step, Dice dice) throws IOException {
        edits.touch(step, dice);
        String id = step.kind() == Kind.PARENT && dice.chance(50) ? step.childId() : step.id();
        story.add("hold " + id + " halfway");
        traps.hold(id);
    }

    /** Empty if the run ended without the step. */
    private Optional<Held> awaitHeld(BooleanSupplier ended) throws IOException {
        Lab.until(() -> check(traps.held().isPresent() || ended.getAsBoolean(), "the held step never began"));
        return traps.held();
    }

    /** The pause is no wait for anything: it varies how far the second job has come. */
    private void releaseSoon(Dice dice) throws IOException, InterruptedException {
        Thread.sleep(dice.between(0, 300));
        release();
    }

    private void release() throws IOException {
        story.add("release it");
        traps.clear();
    }

    private String submit(String... arguments) throws InterruptedException, ExecutionException {
        Result result = user.type(
                Stream.concat(Stream.of("submit"), Stream.of(arguments)).toArray(String[]::new));
        done(result);
        return result.line();
    }

    private static void done(Result result) {
        check(result.status() == 0, "no failure was planted, but " + result.arguments() + " says:\n" + result.err());
    }

    private static void check(boolean holds, String fault) {
        if (!holds) {
            throw new AssertionError(fault);
        }
    }
}
