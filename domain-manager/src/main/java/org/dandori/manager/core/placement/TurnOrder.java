package org.dandori.manager.core.placement;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.dandori.manager.core.state.TeamEntry;
import org.dandori.manager.core.state.UserEntry;

/** Users in the order that room goes to them: by priority, then by their team's use for its share, then by their own. */
public final class TurnOrder {
    private static final Comparator<Place> WITHIN_TEAM = Comparator.comparingDouble(Place::standing)
            .thenComparing(place -> place.user().name());
    private static final Comparator<Line> BETWEEN_TEAMS = Comparator.comparingInt((Line line) -> line.key.priority())
            .reversed()
            .thenComparingDouble(line -> line.standing)
            .thenComparing(line -> line.key.team());

    private final Standings standings;
    private final ToIntFunction<UserEntry> promised;
    private final Map<Key, Line> lines = new HashMap<>();
    private final TreeSet<Line> order = new TreeSet<>(BETWEEN_TEAMS);

    private record Place(UserEntry user, double standing) {}

    /** @param team the user's own name if they have none */
    private record Key(String team, int priority) {}

    /** The members of a team who have one priority. */
    private static final class Line {
        final Key key;
        final PriorityQueue<Place> places = new PriorityQueue<>(2, WITHIN_TEAM);
        double standing;

        Line(Key key) {
            this.key = key;
        }
    }

    /** @param promised the CPUs that a user is about to get, which count as use */
    public TurnOrder(Standings standings, ToIntFunction<UserEntry> promised) {
        this.standings = standings;
        this.promised = promised;
    }

    public boolean isEmpty() {
        return order.isEmpty();
    }

    /** By what the user and their team use now. */
    public void add(UserEntry user) {
        TeamEntry team = user.team;
        Line line =
                lines.computeIfAbsent(new Key(team == null ? user.name() : team.name(), user.priority()), Line::new);
        order.remove(line);
        double own = standings.standing(user.use, promised.applyAsInt(user));
        line.places.add(new Place(user, own));
        line.standing = team == null
                ? own
                : standings.standing(
                                team.use,
                                team.users().stream().mapToInt(promised).sum())
                        / team.profile().share();
        order.add(line);
    }

    public UserEntry remove() {
        Line line = order.first();
        UserEntry user = line.places.remove().user();
        if (line.places.isEmpty()) {
            order.remove(line);
        }
        return user;
    }

    boolean anyMatch(Predicate<UserEntry> test) {
        return order.stream().flatMap(line -> line.places.stream()).anyMatch(place -> test.test(place.user()));
    }
}
