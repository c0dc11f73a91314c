package org.dandori.manager.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.dandori.internal.protocol.admin.UsageReport;
import org.dandori.internal.protocol.admin.UsageReport.Grouping;
import org.dandori.internal.protocol.admin.UsageReport.Row;
import org.dandori.internal.protocol.admin.Use;
import org.dandori.internal.protocol.node.OwnerTime;
import org.dandori.internal.text.InputException;
import org.dandori.manager.core.output.Stored;

/**
 * Use by the hour, which outlasts the history of jobs. The table {@code usage} has each user's, as the first release
 * kept it. The table {@code usage_details} has the same by team, node and job, for the hours since.
 */
public final class UsageTables {
    private static final double HOUR = 3600;
    private static final String SUMS =
            "sum(cpu), sum(weighted), sum(gpu), sum(attempts), sum(yielded), sum(frozen), sum(lost)";
    private static final String CHOSEN = " WHERE hour >= ?1 AND hour < ?2 AND (?3 = '' OR user = ?3)";

    private final Database database;

    UsageTables(Database database) {
        this.database = database;
    }

    void put(Stored.UsageRow row) {
        database.update("REPLACE INTO usage VALUES (?, ?, ?)", row.user(), row.hour(), row);
    }

    void add(Stored.UseKey key, Use use) {
        long job = key.job().isEmpty() ? 0 : Long.parseLong(key.job());
        database.update(
                """
                INSERT INTO usage_details VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                    cpu = cpu + excluded.cpu, weighted = weighted + excluded.weighted, gpu = gpu + excluded.gpu,
                    attempts = attempts + excluded.attempts, yielded = yielded + excluded.yielded,
                    frozen = frozen + excluded.frozen, lost = lost + excluded.lost""",
                key.hour(),
                job,
                key.node(),
                key.user(),
                key.team(),
                use.cpuSeconds(),
                use.weightedSeconds(),
                use.gpuSeconds(),
                use.attempts(),
                use.owners().yielded(),
                use.owners().frozen(),
                use.owners().lost());
        database.update("INSERT OR IGNORE INTO usage_job_names VALUES (?, ?)", job, key.jobName());
    }

    /** The user's own rows are deleted, as the core writes them again. */
    void renameUser(String name, String alias) {
        database.update("DELETE FROM usage WHERE user = ?", name);
        database.update("UPDATE usage_details SET user = ? WHERE user = ?", alias, name);
    }

    /**
     * Reads on a connection of its own, so that commits go on meanwhile.
     *
     * @param user empty for everyone
     * @throws InputException if the report would be too long
     */
    public UsageReport report(UsageReport.ReportUsage asked, String user) {
        long from = (long) (asked.since() / HOUR);
        long to = asked.until() > 0 ? (long) (asked.until() / HOUR) : Long.MAX_VALUE;
        if (from >= to) {
            throw new InputException("use is counted in whole hours, and that period has none");
        }
        Object[] chosen = {from, to, user};
        try (Database own = new Database(database.file)) {
            return new UsageReport(
                    own.transaction(() -> rows(own, asked.by(), chosen)),
                    from * HOUR,
                    asked.until() > 0 ? to * HOUR : 0);
        }
    }

    private static List<Row> rows(Database own, Grouping by, Object[] chosen) {
        Map<String, Use> totals = new TreeMap<>();
        own.records(Stored.UsageRow.class, "SELECT body FROM usage" + CHOSEN, chosen)
                .forEach(row -> totals.merge(row.user(), row.use(), Use::plus));
        List<Row> rows = new ArrayList<>();
        if (by == Grouping.USER) {
            totals.forEach((user, use) -> rows.add(new Row(user, "", "", true, use)));
            return rows;
        }
        rows.addAll(by == Grouping.JOB ? jobs(own, chosen) : sums(own, by, chosen));
        for (Row counted : sums(own, Grouping.USER, chosen)) {
            totals.computeIfPresent(counted.key(), (user, all) -> all.beyond(counted.use()));
        }
        totals.values().removeIf(Use.NONE::equals);
        if (by == Grouping.JOB) {
            totals.forEach((user, use) -> rows.add(new Row("", user, "", false, use)));
        } else {
            totals.values().stream().reduce(Use::plus).ifPresent(use -> rows.add(new Row("", "", "", false, use)));
        }
        return rows;
    }

    private static List<Row> sums(Database own, Grouping by, Object[] chosen) {
        String column = by.name().toLowerCase(Locale.ROOT);
        return own.query(
                "SELECT " + SUMS + ", " + column + " FROM usage_details" + CHOSEN + " GROUP BY " + column + " ORDER BY "
                        + column,
                row -> new Row(row.getString(8), "", "", true, use(row)),
                chosen);
    }

    private static List<Row> jobs(Database own, Object[] chosen) {
        List<Row> rows = own.query(
                "SELECT " + SUMS + ", job, user, (SELECT name FROM usage_job_names WHERE id = job) FROM usage_details"
                        + CHOSEN + " AND job > 0 GROUP BY job, user ORDER BY job LIMIT " + (UsageReport.MOST_ROWS + 1),
                row -> new Row(row.getString(8), row.getString(9), row.getString(10), true, use(row)),
                chosen);
        if (rows.size() > UsageReport.MOST_ROWS) {
            throw new InputException(
                    "a report has at most " + UsageReport.MOST_ROWS + " jobs; ask for a shorter period");
        }
        return rows;
    }

    private static Use use(ResultSet row) throws SQLException {
        return new Use(
                row.getDouble(1),
                row.getDouble(2),
                row.getDouble(3),
                row.getLong(4),
                new OwnerTime(row.getDouble(5), row.getDouble(6), row.getDouble(7)));
    }
}
