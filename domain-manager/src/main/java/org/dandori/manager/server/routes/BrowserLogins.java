package org.dandori.manager.server.routes;

import java.io.IOException;
import java.util.Set;
import org.dandori.dashboard.LoginBook;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.UsageReport;
import org.dandori.internal.protocol.admin.UserForm;
import org.dandori.internal.protocol.job.Charts;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.Logs;
import org.dandori.internal.protocol.job.TaskLists;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.LoopbackProxy;
import org.dandori.manager.server.disk.ManagerFolder;
import org.dandori.manager.server.loop.SteadyClock;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.service.Service;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes dashboard links, keeps their port open, and says what a browser may ask. It can make no other login. */
public final class BrowserLogins implements Service {
    private static final Logger LOG = LoggerFactory.getLogger(BrowserLogins.class);
    private static final String FILE = "dashboard-logins.json";
    private static final Set<Class<?>> ALLOWED = Set.of(
            DomainRequest.GetOverview.class,
            DomainRequest.ListNodes.class,
            DomainRequest.ListUsers.class,
            DomainRequest.ListTeams.class,
            DomainRequest.ListJobs.class,
            DomainRequest.GetUsage.class,
            Audit.ListAudit.class,
            UsageReport.ReportUsage.class,
            DomainRequest.DrainNode.class,
            DomainRequest.ResumeNode.class,
            DomainRequest.SetUser.class,
            UserForm.EditUser.class,
            JobRequest.GetStatus.class,
            JobRequest.Why.class,
            JobRequest.Cancel.class,
            JobRequest.Retry.class,
            Logs.ReadLog.class,
            Charts.GetChart.class,
            TaskLists.ListTasks.class,
            TaskLists.ListResults.class,
            TaskLists.GetTask.class);

    public final LoginBook book;
    private final Endpoint manager;
    private @Nullable LoopbackProxy proxy;

    /** The logins lie outside what is backed up, so that a restore brings back none that has ended. */
    public BrowserLogins(Home home) {
        book = new LoginBook(home.local(ManagerFolder.NAME).resolve(FILE), SteadyClock::wallSeconds);
        manager = Endpoint.unix(home.socket(ManagerFolder.NAME));
    }

    public static boolean allows(Request<?> request) {
        boolean grantsRights = request instanceof DomainRequest.SetUser set
                && (set.create() || set.admin() != null || set.account() != null);
        boolean changesWhatRuns = request instanceof JobRequest.Retry retry
                && (retry.afresh() != null || !retry.scheduler().isEmpty());
        return ALLOWED.contains(request.getClass()) && !grantsRights && !changesWhatRuns;
    }

    @Override
    public synchronized void install(ManagerContext unused, Routes routes) {
        routes.add(
                Charts.OpenDashboard.class,
                Access.USERS,
                (call, request) -> routes.audited(call, request, () -> open(call, request)));
        try {
            book.load();
            proxy = book.port() == 0 ? null : new LoopbackProxy(manager, book.port());
        } catch (IOException e) {
            LOG.warn("Earlier links to the dashboard no longer work: {}", e.getMessage());
        }
    }

    private synchronized Charts.Login open(Call call, Charts.OpenDashboard request) throws IOException {
        if (!request.opensPort() || !call.local()) {
            return book.add(call.name(), call.permit().hash(), request.seconds(), 0);
        }
        if (proxy == null) {
            proxy = LoopbackProxy.preferring(manager, book.port());
        }
        return book.add(call.name(), call.permit().hash(), request.seconds(), proxy.port());
    }

    @Override
    public synchronized void close() throws IOException {
        if (proxy != null) {
            proxy.close();
        }
    }
}
