package org.dandori.manager.server.slurm;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.protocol.slurm.SlurmRequest;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.internal.text.InputException;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.service.Service;
import org.dandori.table.Task;

/** Takes the requests in Slurm's terms to the core, and makes an ordinary submission of a job. */
public final class SlurmService implements Service {
    @Override
    public void install(ManagerContext manager, Routes routes) {
        routes.add(
                SlurmRequest.SubmitSlurmJob.class,
                Access.USERS_AND_TASKS,
                (call, request) -> submit(manager, call, request));
        for (Class<?> type : List.of(
                SlurmRequest.DescribeCluster.class,
                SlurmRequest.ListSlurmJobs.class,
                SlurmRequest.CancelSlurmJobs.class,
                SlurmRequest.SignalSlurmJob.class,
                SlurmRequest.RequeueSlurmJob.class,
                SlurmRequest.UpdateSlurmJob.class)) {
            routes.forward(type, Access.USERS_AND_TASKS, Call::ask);
        }
        new StepService(manager).install(routes);
    }

    private static Submission.Submitted submit(ManagerContext manager, Call call, SlurmRequest.SubmitSlurmJob request)
            throws IOException {
        SlurmJob job = request.spec().slurm();
        if (job == null) {
            throw new InputException("the job's spec lacks its part in Slurm's terms");
        }
        String user = manager.ask(call.caller(), new SlurmRequest.DescribeCluster(List.of()))
                .user();
        if (!call.isUser() && !request.spec().policy().equals(SlurmJob.POLICY)) {
            // A policy is code that runs on the user's own machine.
            throw new RefusedException(Refusal.Code.FORBIDDEN, "a job cannot choose the policy of another");
        }
        List<Task> tasks = new ArrayList<>();
        for (String id : job.elements()) {
            tasks.add(request.element().toBuilder().id(id).order(tasks.size()).build());
        }
        return manager.call(
                new Caller.OfUser(user),
                new Submission.Submit(request.key(), request.spec(), tasks, List.of(), List.of()));
    }
}
