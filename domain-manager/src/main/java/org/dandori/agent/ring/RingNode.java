package org.dandori.agent.ring;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.agent.RingMessage;
import org.dandori.internal.protocol.agent.ToAgent;
import org.jspecify.annotations.Nullable;

/** A member of a ring: it judges by its own load, memory and owner whether to take a passing token. */
public final class RingNode {
    private final RingHost world;
    private final RingMaster master;
    private final Map<Long, Use> runs = new HashMap<>();

    /** Tokens that it has taken, and that the manager has yet to answer for. */
    private final Map<Long, Use> taken = new HashMap<>();

    private RingMessage.Enlist capacity = new RingMessage.Enlist(0, 0, 0);

    /** The master of the last lap that left with tokens on it; null if none are known to wait. */
    private RingMessage.@Nullable Member waitingAt;

    private record Use(int cpus, long memory, int gpus, boolean frozen) {}

    public RingNode(RingHost world) {
        this.world = world;
        master = new RingMaster(world, this::forward);
    }

    /** Sees every message from the manager, to know what the node holds. */
    public void fromManager(ToAgent message) {
        if (message instanceof ToAgent.Start start) {
            // One that is queued ahead takes over another's room, and such tasks are over in a moment.
            if (start.after() == 0) {
                runs.put(
                        start.run(),
                        new Use(
                                start.cpus(),
                                start.task().memory(),
                                start.task().gpuNeeds().isShare()
                                        ? 0
                                        : start.gpus().size(),
                                false));
            }
        } else if (message instanceof ToAgent.Freeze freeze) {
            setFrozen(freeze.run(), true);
        } else if (message instanceof ToAgent.Thaw thaw) {
            setFrozen(thaw.run(), false);
        } else if (message instanceof ToAgent.Acknowledge acknowledge) {
            // Only now does the manager, too, count the room as free.
            acknowledge.runs().forEach(runs::remove);
            roomChanged();
        } else if (message instanceof ToAgent.Registered) {
            taken.clear();
        } else if (message instanceof ToAgent.Ring ring) {
            order(ring.message());
        }
    }

    public void fromMember(RingMessage message) {
        if (message instanceof RingMessage.Nudge nudge) {
            master.nudged(nudge.member());
        } else if (message instanceof RingMessage.Lap lap) {
            if (lap.route().isEmpty()) {
                master.returned(lap);
            } else {
                visit(lap);
            }
        }
    }

    /** A task has ended, or the owner has left. */
    public void roomChanged() {
        RingMessage.Member target = waitingAt;
        if (target != null && hasRoom(1, 0, 0)) {
            waitingAt = null;
            send(target, new RingMessage.Nudge(world.name()));
        }
    }

    private void order(RingMessage message) {
        if (message instanceof RingMessage.Enlist enlist) {
            capacity = enlist;
            if (enlist.cpus() > 0) {
                world.toManager(world.listen());
            } else {
                waitingAt = null;
                master.form(new RingMessage.Form(List.of(), true));
                world.stopListening();
            }
        } else if (message instanceof RingMessage.Form form) {
            master.form(form);
        } else if (message instanceof RingMessage.Issue issue) {
            master.issued(issue);
        } else if (message instanceof RingMessage.Answered answered) {
            taken.remove(answered.token());
            roomChanged();
        } else {
            fromMember(message);
        }
    }

    private void visit(RingMessage.Lap lap) {
        List<RingMessage.Token> left = lap.tokens();
        if (hasRoom(1, 0, 0)) {
            left = new ArrayList<>();
            for (RingMessage.Token token : lap.tokens()) {
                int cpus = token.exclusive() ? capacity.cpus() : token.cpus();
                if (!token.avoid().contains(world.name())
                        && !taken.containsKey(token.number())
                        && hasRoom(cpus, token.memory(), token.gpus())) {
                    taken.put(token.number(), new Use(cpus, token.memory(), token.gpus(), false));
                    world.toManager(new RingMessage.Take(token.number()));
                } else {
                    left.add(token);
                }
            }
        }
        waitingAt = lap.master();
        List<RingMessage.Member> rest =
                left.isEmpty() ? List.of() : lap.route().subList(1, lap.route().size());
        if (lap.serial() != 0) {
            forward(new RingMessage.Lap(lap.serial(), lap.master(), rest, left));
        }
    }

    /** A member that does not answer is skipped, and the manager brings it a copy in case only the way there is shut. */
    private void forward(RingMessage.Lap lap) {
        if (lap.route().isEmpty()) {
            send(lap.master(), lap);
            return;
        }
        RingMessage.Member next = lap.route().get(0);
        world.toMember(next, lap, () -> {
            world.toManager(new RingMessage.Relay(
                    next.name(), new RingMessage.Lap(0, lap.master(), List.of(next), lap.tokens())));
            forward(new RingMessage.Lap(
                    lap.serial(),
                    lap.master(),
                    lap.route().subList(1, lap.route().size()),
                    lap.tokens()));
        });
    }

    private void send(RingMessage.Member member, RingMessage message) {
        world.toMember(member, message, () -> world.toManager(new RingMessage.Relay(member.name(), message)));
    }

    private boolean hasRoom(int cpus, long memory, int gpus) {
        int freeCpus = capacity.cpus();
        long freeMemory = capacity.memory();
        int freeGpus = capacity.gpus();
        for (Map<Long, Use> uses : List.of(runs, taken)) {
            for (Use use : uses.values()) {
                freeCpus -= use.frozen() ? 0 : use.cpus();
                freeMemory -= use.memory();
                freeGpus -= use.gpus();
            }
        }
        if (cpus > freeCpus || memory > freeMemory || gpus > freeGpus) {
            return false;
        }
        // The node's thresholds on load, memory and activity are what make it yield.
        return world.sample().yielding().isEmpty();
    }

    private void setFrozen(long run, boolean frozen) {
        runs.computeIfPresent(run, (number, use) -> new Use(use.cpus(), use.memory(), use.gpus(), frozen));
    }
}
