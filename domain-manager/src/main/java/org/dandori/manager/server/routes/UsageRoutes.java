package org.dandori.manager.server.routes;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.UsageReport;
import org.dandori.internal.protocol.admin.Use;
import org.dandori.internal.text.InputException;
import org.dandori.manager.core.Domain;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.store.UsageTables;

/** Reports use from the store, on the caller's thread, so that the sums of years never stall the core. */
public record UsageRoutes(ManagerContext manager, UsageTables tables) {
    public void install(Routes routes) {
        routes.add(UsageReport.ReportUsage.class, Access.USERS, this::report);
    }

    private UsageReport report(Call call, UsageReport.ReportUsage request) {
        if (!(request.since() >= 0 && request.until() >= 0)) {
            throw new InputException("since and until are seconds since 1970");
        }
        String only = call.admin() ? "" : call.name();
        // The answer comes when the core's commit is done.
        manager.query(Domain::saveUse);
        UsageReport report = tables.report(request, only);
        if (request.by() != UsageReport.Grouping.USER) {
            return report;
        }
        Map<String, UsageReport.Row> rows = new TreeMap<>();
        call.ask(new DomainRequest.ListUsers()).users().stream()
                .map(user -> user.profile().name())
                .filter(name -> only.isEmpty() || name.equals(only))
                .forEach(name -> rows.put(name, new UsageReport.Row(name, "", "", true, Use.NONE)));
        report.rows().forEach(row -> rows.put(row.key(), row));
        return new UsageReport(List.copyOf(rows.values()), report.since(), report.until());
    }
}
