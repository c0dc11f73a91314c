package org.dandori.agent.ring;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.agent.RingMessage;
import org.dandori.policy.Target;

/** The member that keeps a group's tokens, sends them round, and reports when the group cannot take them. */
final class RingMaster {
    private static final double FIRST_REST = 1;
    private static final double LONGEST_REST = 30;

    /** A lap that is not back by then, and by a little for each member, died with one of them. */
    private static final double LAP_PATIENCE = 3;

    private static final double HOP_PATIENCE = 0.05;

    /** A token that was taken but not revoked by then never reached the manager, and goes round again. */
    private static final double TAKE_PATIENCE = 5;

    private static final int MOST_ON_A_LAP = 500;

    private final RingHost world;
    private final Consumer<RingMessage.Lap> forward;
    private final Map<Long, Kept> tokens = new LinkedHashMap<>();
    private List<RingMessage.Member> members = List.of();
    private List<Kept> riding = List.of();
    private long serial;
    private boolean lapOut;
    private boolean again;
    private int first;
    private double rest = FIRST_REST;
    private boolean overloaded;

    private static final class Kept {
        final RingMessage.Token token;
        int laps;
        boolean taken;

        Kept(RingMessage.Token token) {
            this.token = token;
        }
    }

    RingMaster(RingHost world, Consumer<RingMessage.Lap> forward) {
        this.world = world;
        this.forward = forward;
    }

    void form(RingMessage.Form form) {
        members = form.members();
        if (form.fresh()) {
            tokens.clear();
            overloaded = false;
            lapOut = false;
            serial++;
        }
        stir();
    }

    void issued(RingMessage.Issue issue) {
        issue.revoked().forEach(tokens::remove);
        issue.tokens().forEach(token -> tokens.putIfAbsent(token.number(), new Kept(token)));
        if (tokens.isEmpty()) {
            report(false);
        } else if (!issue.tokens().isEmpty()) {
            stir();
        }
    }

    void nudged(String member) {
        for (int place = 0; place < members.size(); place++) {
            if (members.get(place).name().equals(member)) {
                first = place;
            }
        }
        stir();
    }

    void returned(RingMessage.Lap lap) {
        if (!lapOut || lap.serial() != serial) {
            return;
        }
        lapOut = false;
        Set<Long> back = lap.tokens().stream().map(RingMessage.Token::number).collect(Collectors.toSet());
        List<Kept> gone = riding.stream()
                .filter(kept -> !back.contains(kept.token.number()))
                .toList();
        riding.forEach(kept -> kept.laps++);
        if (!gone.isEmpty()) {
            gone.forEach(kept -> kept.taken = true);
            world.after(TAKE_PATIENCE, () -> {
                gone.forEach(kept -> kept.taken = false);
                if (gone.stream().anyMatch(kept -> tokens.containsKey(kept.token.number()))) {
                    stir();
                }
            });
        }
        List<Kept> waiting = waiting();
        report(!back.isEmpty() && passesThreshold(waiting));
        // Tokens that did not ride get their turn, lest those at the front fit nowhere and block them.
        boolean unseen = waiting.stream().anyMatch(kept -> kept.laps == 0);
        if (again || back.isEmpty() || (unseen && waiting.size() > MOST_ON_A_LAP)) {
            launch();
        } else {
            long last = serial;
            world.after(rest, () -> {
                if (serial == last) {
                    launch();
                }
            });
            rest = Math.min(LONGEST_REST, rest * 2);
        }
    }

    private boolean passesThreshold(List<Kept> waiting) {
        long circulating = waiting.stream().filter(kept -> kept.laps > 1).count();
        return waiting.stream().anyMatch(kept -> {
            Target.Ring limits = kept.token.limits();
            return kept.laps >= limits.laps()
                    || circulating > limits.circulating() * members.size()
                    || waiting.size() > limits.queue() * members.size();
        });
    }

    private void report(boolean now) {
        if (now != overloaded) {
            overloaded = now;
            world.toManager(new RingMessage.Report(now));
        }
    }

    private void stir() {
        rest = FIRST_REST;
        again = true;
        if (!lapOut) {
            launch();
        }
    }

    private List<Kept> waiting() {
        return tokens.values().stream().filter(kept -> !kept.taken).toList();
    }

    private void launch() {
        again = false;
        riding = waiting();
        if (riding.size() > MOST_ON_A_LAP) {
            riding = riding.stream()
                    .sorted(Comparator.comparingInt(kept -> kept.laps))
                    .limit(MOST_ON_A_LAP)
                    .toList();
        }
        if (riding.isEmpty() || members.isEmpty()) {
            return;
        }
        List<RingMessage.Member> route = new ArrayList<>(members);
        Collections.rotate(route, -first);
        first = (first + 1) % members.size();
        long mine = ++serial;
        lapOut = true;
        world.after(LAP_PATIENCE + HOP_PATIENCE * members.size(), () -> {
            if (lapOut && serial == mine) {
                lapOut = false;
                launch();
            }
        });
        forward.accept(new RingMessage.Lap(
                mine,
                members.get(0),
                route,
                riding.stream().map(kept -> kept.token).toList()));
    }
}
