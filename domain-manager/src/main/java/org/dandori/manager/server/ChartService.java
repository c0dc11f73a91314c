package org.dandori.manager.server;

import org.dandori.dashboard.Asker;
import org.dandori.dashboard.Charting;
import org.dandori.internal.protocol.Charts;
import org.dandori.internal.wire.Request;

/** The routes for charts and reports. */
final class ChartService implements Service {
    private final Charting charting = new Charting();

    @Override
    public void install(ManagerContext manager, Routes routes) {
        routes.add(Charts.GetChart.class, Access.USERS, (call, request) -> charting.chart(as(manager, call), request));
        routes.add(
                Charts.GetReport.class,
                Access.USERS,
                (call, request) -> charting.report(as(manager, call), request.job()));
    }

    @Override
    public void tidy() {
        charting.forget();
    }

    private static Asker as(ManagerContext manager, Call call) {
        return new Asker() {
            @Override
            public <R> R ask(Request<R> request) {
                return manager.ask(call.caller(), request);
            }
        };
    }
}
