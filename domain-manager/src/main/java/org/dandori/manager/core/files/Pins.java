package org.dandori.manager.core.files;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.output.Pin;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.World;
import org.jspecify.annotations.Nullable;

/**
 * The contents that the manager may not evict, for all jobs. {@link JobPins} says which they are. They are stored because
 * an ended job's catalogue is not in memory, and they reach the driver as one {@link Effect.Pinned} for each commit.
 */
public final class Pins {
    private static final Comparator<Pin.Reason> ORDER = Comparator.comparing(Pin.Reason::purpose)
            .thenComparing(Pin.Reason::owner)
            .thenComparing(Pin.Reason::version);

    private final World world;
    private final Jobs jobs;
    private final Map<String, OfJob> byJob = new HashMap<>();
    private final Map<Pin.Content, Integer> counts = new HashMap<>();

    /** Those whose count has left 0 or reached it since the last commit. */
    private Set<Pin.Content> news = new LinkedHashSet<>();

    /** The jobs whose pins are to be brought up to date before the next commit. */
    Set<JobEntry> due = new LinkedHashSet<>();

    private boolean repeat = true;

    /** The unfinished jobs that have files which only nodes hold. */
    final Set<JobEntry> withSoleCopies = new LinkedHashSet<>();

    private record OfJob(String user, NavigableMap<Pin.Reason, Set<String>> digests) {}

    Pins(World world, Jobs jobs) {
        this.world = world;
        this.jobs = jobs;
    }

    /** Follows the restoring of the jobs. */
    public void restore(List<Pin> stored) {
        Map<String, Optional<JobSummary>> known = new HashMap<>();
        for (Pin pin : stored) {
            // A release without pins may have had the store since, and pruned the job.
            known.computeIfAbsent(pin.job(), id -> Optional.ofNullable(jobs.summary(id)))
                    .ifPresentOrElse(job -> enter(job.user(), pin), () -> world.out.add(new Change.DeletePin(pin)));
        }
    }

    public void add(JobEntry job, Pin.Reason reason, String digest) {
        Pin pin = new Pin(job.id, reason, digest);
        if (enter(job.user.name(), pin)) {
            world.out.add(new Change.PutPin(pin));
        }
    }

    private boolean enter(String user, Pin pin) {
        boolean added = byJob.computeIfAbsent(pin.job(), unused -> new OfJob(user, new TreeMap<>(ORDER)))
                .digests()
                .computeIfAbsent(pin.reason(), unused -> new HashSet<>())
                .add(pin.digest());
        Pin.Content content = new Pin.Content(user, pin.digest());
        if (added && counts.merge(content, 1, Integer::sum) == 1) {
            news.add(content);
        }
        return added;
    }

    public void remove(String job, Pin.Reason reason, String digest) {
        OfJob all = byJob.get(job);
        Set<String> digests = all == null ? null : all.digests().get(reason);
        if (all == null || digests == null || !digests.remove(digest)) {
            return;
        }
        world.out.add(new Change.DeletePin(new Pin(job, reason, digest)));
        Pin.Content content = new Pin.Content(all.user(), digest);
        if (counts.computeIfPresent(content, (unused, count) -> count == 1 ? null : count - 1) == null) {
            news.add(content);
        }
        if (digests.isEmpty()) {
            all.digests().remove(reason);
        }
        if (all.digests().isEmpty()) {
            byJob.remove(job);
        }
    }

    public void remove(String job, Pin.Reason reason) {
        digests(job, reason).forEach(digest -> remove(job, reason, digest));
    }

    List<String> digests(String job, Pin.Reason reason) {
        return List.copyOf(of(job).getOrDefault(reason, Set.of()));
    }

    /** @param owner null for any */
    public List<Pin.Reason> reasons(String job, Pin.Purpose purpose, @Nullable String owner) {
        if (!byJob.containsKey(job)) {
            return List.of();
        }
        return of(job).tailMap(new Pin.Reason(purpose, Objects.requireNonNullElse(owner, ""), "")).keySet().stream()
                .takeWhile(reason -> reason.purpose() == purpose && (owner == null || owner.equals(reason.owner())))
                .toList();
    }

    private NavigableMap<Pin.Reason, Set<String>> of(String job) {
        OfJob all = byJob.get(job);
        return all == null ? new TreeMap<>(ORDER) : all.digests();
    }

    /** The job has left the history. */
    public void forget(String job) {
        due.removeIf(each -> each.id.equals(job));
        List.copyOf(of(job).keySet()).forEach(reason -> remove(job, reason));
    }

    /** Makes the next effect a whole list. */
    void repeat() {
        repeat = true;
    }

    /** Tells the driver what has been pinned and let go since the last commit. */
    void announce() {
        if (news.isEmpty() && !repeat) {
            return;
        }
        Map<Boolean, List<Pin.Content>> pinned =
                (repeat ? counts.keySet() : news).stream().collect(Collectors.partitioningBy(counts::containsKey));
        world.out.addFirst(
                new Effect.Pinned(repeat, pinned.getOrDefault(true, List.of()), pinned.getOrDefault(false, List.of())));
        news = new LinkedHashSet<>();
        repeat = false;
    }

    boolean hasAny(JobEntry job) {
        return byJob.containsKey(job.id);
    }
}
