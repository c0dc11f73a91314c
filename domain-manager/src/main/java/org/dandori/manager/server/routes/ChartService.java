package org.dandori.manager.server.routes;

import org.dandori.dashboard.Asker;
import org.dandori.dashboard.Charting;
import org.dandori.dashboard.UserEditor;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.UserForm;
import org.dandori.internal.protocol.job.Charts;
import org.dandori.internal.protocol.job.TaskLists;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.service.Service;

/** The routes for charts, reports, lists of tasks and forms. */
public final class ChartService implements Service {
    private final Charting charting = new Charting();

    @Override
    public void install(ManagerContext manager, Routes routes) {
        routes.add(Charts.GetChart.class, Access.USERS, (call, request) -> charting.chart(as(manager, call), request));
        routes.add(
                Charts.GetReport.class,
                Access.USERS,
                (call, request) -> charting.report(as(manager, call), request.job()));
        routes.add(
                TaskLists.ListTasks.class, Access.USERS, (call, request) -> charting.tasks(as(manager, call), request));
        routes.add(
                TaskLists.ListResults.class,
                Access.USERS,
                (call, request) -> Charting.results(as(manager, call), request.job()));
        routes.add(TaskLists.GetTask.class, Access.USERS, (call, request) -> charting.task(as(manager, call), request));
        routes.forward(
                UserForm.EditUser.class,
                Access.ADMINS,
                (call, request) -> UserEditor.save(call::ask, (UserForm.EditUser) request));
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
