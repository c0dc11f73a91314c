package org.dandori.policy;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A policy's answer. It takes effect as a whole or not at all.
 *
 * @param replace whether all the job's earlier claims are dropped first
 * @param claims to place; each takes the place of its task's earlier claim
 * @param withdrawn the ids of tasks whose claims are dropped
 * @param forecast how the policy expects the rest of the job to go; null leaves the last one standing
 * @param callAgainIn seconds until the policy wants another call even if nothing changes; infinite for never. Each
 *     answer takes the place of the last one's wish
 * @param replicas files to copy to nodes ahead of need
 */
public record Decision(
        boolean replace,
        List<Claim> claims,
        List<String> withdrawn,
        @Nullable Forecast forecast,
        double callAgainIn,
        List<Replica> replicas) {
    private static final Decision KEEP = change(List.of(), List.of());

    public Decision {
        claims = List.copyOf(claims);
        withdrawn = List.copyOf(withdrawn);
        replicas = List.copyOf(replicas);
        if (!(callAgainIn >= 0)) {
            throw new IllegalArgumentException("callAgainIn must be 0 or more seconds");
        }
    }

    /** The claims stand as they are. */
    public static Decision keep() {
        return KEEP;
    }

    /** These are now all the job's claims. */
    public static Decision replace(List<Claim> claims) {
        return new Decision(true, claims, List.of(), null, Double.POSITIVE_INFINITY, List.of());
    }

    /** Withdraws some claims, places others, and leaves the rest standing. */
    public static Decision change(List<Claim> claims, List<String> withdrawn) {
        return new Decision(false, claims, withdrawn, null, Double.POSITIVE_INFINITY, List.of());
    }

    public Decision withForecast(Forecast value) {
        return new Decision(replace, claims, withdrawn, value, callAgainIn, replicas);
    }

    public Decision withCallAgainIn(double seconds) {
        return new Decision(replace, claims, withdrawn, forecast, seconds, replicas);
    }

    public Decision withReplicas(List<Replica> value) {
        return new Decision(replace, claims, withdrawn, forecast, callAgainIn, value);
    }

    /** Whether the manager has to hear of it. */
    public boolean changesClaims() {
        return replace || !claims.isEmpty() || !withdrawn.isEmpty();
    }

    /** A file, and the nodes that should hold it. */
    public record Replica(String path, List<String> nodes) {
        public Replica {
            nodes = List.copyOf(nodes);
        }
    }
}
