package org.dandori.internal.protocol.admin;

import java.util.List;
import org.dandori.internal.json.Ability;
import org.dandori.internal.json.NewerPart;
import org.dandori.internal.protocol.Request;

/**
 * What was used in a period, whose ends are whole hours.
 *
 * @param rows by name, or for jobs oldest first. What was not recorded in such detail comes last
 * @param since 0 for all time
 * @param until 0 for up to now
 */
public record UsageReport(List<Row> rows, double since, double until) {
    /** A report that would be longer is refused. */
    public static final int MOST_ROWS = 200_000;

    /**
     * Any user: their own use, or everyone's for an admin. Both ends are rounded down to the hour, so that periods
     * which meet share nothing and miss nothing.
     *
     * @param since 0 for all time
     * @param until the first time that is left out; 0 for none
     */
    public record ReportUsage(double since, double until, Grouping by)
            implements Request<UsageReport>, Request.Reading, NewerPart {
        @Override
        public Ability ability() {
            return Ability.USAGE_REPORTS;
        }

        @Override
        public String options() {
            return "--until and --by";
        }
    }

    /** What a report has a row for. */
    public enum Grouping {
        USER,
        TEAM,
        NODE,
        JOB
    }

    /**
     * @param key the user, team, node or job; empty for the users without a team, and if it was not recorded
     * @param user a job's user; otherwise empty
     * @param name a job's name; otherwise empty
     * @param recorded false for use from before the manager counted by team, node and job
     */
    public record Row(String key, String user, String name, boolean recorded, Use use) {}
}
