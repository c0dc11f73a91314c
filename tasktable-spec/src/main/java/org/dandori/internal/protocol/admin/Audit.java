package org.dandori.internal.protocol.admin;

import java.util.List;
import java.util.Map;
import org.dandori.internal.json.Ability;
import org.dandori.internal.json.NewerPart;
import org.dandori.internal.protocol.Request;

/** The domain's record of who changed what. */
public final class Audit {
    /** The most entries in one reply. */
    public static final int PAGE = 1000;

    /** Who acts when nobody has asked. It has a space, which no user's name has. */
    public static final String MANAGER = "the manager";

    private Audit() {}

    /**
     * Admins. The newest entries that match, newest first. An empty text or a 0 leaves a filter out.
     *
     * @param until the first time that is left out
     * @param before only entries with a smaller number
     * @param limit at most {@link #PAGE}, which 0 also means
     */
    public record ListAudit(
            String who, String action, String subject, double since, double until, long before, int limit)
            implements Request<Page>, Request.Reading, NewerPart {
        @Override
        public Ability ability() {
            return Ability.AUDIT;
        }

        @Override
        public String options() {
            return "'audit'";
        }
    }

    /** @param next the {@code before} of the next page; 0 after the last */
    public record Page(List<Entry> entries, long next) {}

    /**
     * One change. Stored, so add fields and rename none.
     *
     * @param number its place in the log, which the store gives it; 0 until then
     * @param who a user's name, {@code node NAME} or {@link #MANAGER}
     * @param via what they acted through, such as {@code token 3}; empty if that says nothing more
     * @param action such as {@code set user}
     * @param subject the user, node or job that it was done to; empty for the domain itself
     */
    public record Entry(
            long number,
            double time,
            String who,
            String via,
            String action,
            String subject,
            Map<String, String> details) {
        public Entry numbered(long place) {
            return new Entry(place, time, who, via, action, subject, details);
        }
    }
}
