package org.dandori.manager.core.requests;

import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.files.ValueRequest;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.files.FileTracker;
import org.dandori.manager.core.files.ReturnedValues;
import org.dandori.manager.core.input.AuditEntries;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.limits.TimeLimit;
import org.dandori.manager.core.members.NodeAdmin;
import org.dandori.manager.core.members.TeamAdmin;
import org.dandori.manager.core.members.Upgrades;
import org.dandori.manager.core.members.UserAdmin;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.placement.ResourceTurns;
import org.dandori.manager.core.query.DomainQueries;
import org.dandori.manager.core.query.Explanations;
import org.dandori.manager.core.query.JobQueries;
import org.dandori.manager.core.query.TeamQueries;
import org.dandori.manager.core.query.Watches;
import org.dandori.manager.core.slurm.SlurmRequests;
import org.dandori.manager.core.spawn.AddedTasks;
import org.dandori.manager.core.spawn.ChildWaits;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.PerJob;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/** Decides who may make each request, and passes it to its handler. */
public record RequestRouter(
        World world,
        Jobs jobs,
        JobIntake intake,
        JobControl control,
        NodeAdmin nodes,
        Upgrades upgrades,
        UserAdmin users,
        TeamAdmin teams,
        TeamQueries teamQueries,
        ResourceTurns resources,
        TimeLimit timeLimit,
        FileTracker files,
        PerJob<AddedTasks> children,
        ChildWaits childWaits,
        SlurmRequests slurm,
        JobQueries queries,
        DomainQueries domain,
        Watches watches,
        BiFunction<JobEntry, Boolean, Explanations> why) {

    public void answer(Event.Submitted submitted) {
        try {
            world.out.reply(submitted.ticket(), intake.accept(user(new Caller.OfUser(submitted.user())), submitted));
        } catch (RefusedException e) {
            world.out.add(new Effect.Refuse(submitted.ticket(), e.refusal()));
        }
    }

    public void answer(Event.Asked asked) {
        world.reachedAsAdmin.clear();
        try {
            if (asked.request() instanceof JobRequest<?> request) {
                aboutJob(asked, request);
            } else if (asked.request() instanceof FileRequest<?> request) {
                String id = request instanceof FileRequest.ListFiles list
                        ? list.job()
                        : ((FileRequest.Delivered) request).job();
                aboutFiles(asked.ticket(), asked.caller(), id, job -> files.answer(job, request));
            } else if (asked.request() instanceof ValueRequest<?> request) {
                aboutFiles(
                        asked.ticket(),
                        asked.caller(),
                        request.job(),
                        job -> new ReturnedValues(world, files.pins, job).answer(asked.caller(), request));
            } else if (SlurmRequests.takes(asked.request())) {
                slurm.answer(asked);
            } else {
                Object reply = aboutDomain(asked.caller(), asked.request());
                world.out.reply(asked.ticket(), reply);
                // The notes tell what else has changed as a result, such as the jobs that were cancelled.
                List<String> notes = reply instanceof Done done ? done.notes() : List.of();
                audit(asked, notes.isEmpty() ? Map.of() : Map.of("note", String.join("; ", notes)));
            }
            if (!world.out.awaitsLoad(asked.ticket())) {
                world.reachedAsAdmin.forEach((job, owner) -> audit(asked, Map.of("job", job, "owner", owner)));
            }
        } catch (RefusedException e) {
            world.out.add(new Effect.Refuse(asked.ticket(), e.refusal()));
        } catch (InputException e) {
            world.out.add(new Effect.Refuse(
                    asked.ticket(), new Refusal(Refusal.Code.BAD_INPUT, String.valueOf(e.getMessage()))));
        }
    }

    /** The entry is committed with whatever the request has changed. A refusal has thrown before this. */
    private void audit(Event.Asked asked, Map<String, String> more) {
        if (!(asked.request() instanceof Request.Reading)) {
            world.out.add(new Change.AddAudit(
                    AuditEntries.of(world.now, asked.caller(), asked.via(), asked.request(), more)));
        }
    }

    private void aboutJob(Event.Asked asked, JobRequest<?> request) {
        long ticket = asked.ticket();
        Caller caller = asked.caller();
        JobSummary summary = jobs.summary(request.job());
        // Someone else's job is refused exactly as one that does not exist.
        if (summary == null || !reaches(caller, summary, request)) {
            throw Refusals.notFound("you have no job " + Printable.quote(request.job()));
        }
        if (request instanceof JobRequest.GetStatus status
                && status.limit() == 0
                && status.task().isEmpty()) {
            world.out.reply(ticket, new JobRequest.Page(summary, List.of(), 0, world.now));
            return;
        }
        JobEntry job = jobs.use(request.job());
        if (job == null) {
            world.out.add(new Effect.Load(ticket, request.job()));
        } else if (request instanceof JobRequest.Watch watch) {
            watches.begin(ticket, job, watch);
        } else if (request instanceof JobRequest.GetStatus status) {
            world.out.reply(ticket, queries.status(job, status));
        } else if (request instanceof JobRequest.GetTable table) {
            world.out.reply(ticket, JobQueries.table(job, table, caller.equals(new Caller.OfUser(job.user.name()))));
        } else if (request instanceof JobRequest.Spawn spawn) {
            world.out.reply(ticket, children.of(job).spawn(runOf(caller), spawn));
        } else if (request instanceof JobRequest.Await await) {
            childWaits.begin(ticket, runOf(caller).attempt, await);
        } else if (request instanceof JobRequest.ListChildOutputs list) {
            world.out.reply(ticket, children.of(job).outputs(runOf(caller).attempt.task, list));
        } else if (request instanceof JobRequest.Why question) {
            world.out.reply(ticket, why.apply(job, false).explain(question.task()));
        } else if (request instanceof JobRequest.GetReasons reasons) {
            world.out.reply(ticket, why.apply(job, true).reasons(reasons.tasks()));
        } else {
            world.out.reply(ticket, change(job, request, caller.equals(new Caller.OfUser(job.user.name()))));
        }
    }

    /** A job's files are its owner's alone; not even an admin lists them. */
    private void aboutFiles(long ticket, Caller caller, String id, Function<JobEntry, Object> answer) {
        JobSummary summary = jobs.summary(id);
        boolean ownTask = caller instanceof Caller.OfTask task && task.job().equals(id);
        if (summary == null || !(ownTask || caller.equals(new Caller.OfUser(summary.user())))) {
            throw Refusals.notFound("you have no job " + Printable.quote(id));
        }
        JobEntry job = jobs.use(id);
        world.out.add(job == null ? new Effect.Load(ticket, id) : new Effect.Reply(ticket, answer.apply(job)));
    }

    private Done change(JobEntry job, JobRequest<?> request, boolean owner) {
        if (request instanceof JobRequest.Cancel cancel) {
            return control.cancel(job, cancel.task());
        } else if (request instanceof JobRequest.Suspend suspend) {
            return control.suspend(job, suspend.task());
        } else if (request instanceof JobRequest.Resume resume) {
            return control.resume(job, resume.task());
        } else if (request instanceof JobRequest.Retry retry) {
            return control.retry(
                    job, owner ? retry : new JobRequest.Retry(job.id, retry.task(), "", null, retry.limits()));
        } else if (request instanceof JobRequest.Move move) {
            return control.move(job, move);
        } else if (request instanceof JobRequest.SetPolicy policy) {
            return control.setPolicy(job, policy.policy());
        }
        throw unknown(request);
    }

    private boolean reaches(Caller caller, JobSummary job, JobRequest<?> request) {
        if (caller instanceof Caller.OfTask task) {
            LiveRun run = world.runs.get(task.run());
            return run != null
                    && run.node.name.equals(task.node())
                    && run.attempt.job.id.equals(job.id())
                    && (request instanceof JobRequest.GetStatus
                            || request instanceof JobRequest.Watch
                            || request instanceof JobRequest.Spawn
                            || request instanceof JobRequest.Await
                            || request instanceof JobRequest.ListChildOutputs
                            || request instanceof JobRequest.Why);
        }
        UserEntry user = user(caller);
        // A policy is code that runs under its owner's account, so not even an admin may choose it.
        boolean runsCode = request instanceof JobRequest.SetPolicy;
        return runsCode ? user.name().equals(job.user()) : world.reaches(user, job);
    }

    private Object aboutDomain(Caller caller, Request<?> request) {
        if (request instanceof DomainRequest.ListJobs list) {
            return queries.list(list.everyone() ? admin(caller) : user(caller), list);
        } else if (request instanceof DomainRequest.ListNodes) {
            return domain.nodes(user(caller));
        } else if (request instanceof DomainRequest.ListUsers) {
            user(caller);
            return domain.users();
        } else if (request instanceof DomainRequest.ListTeams) {
            user(caller);
            return teamQueries.teams();
        } else if (request instanceof DomainRequest.GetUsage usage) {
            return domain.usage(user(caller), usage);
        } else if (request instanceof DomainRequest.GetOverview) {
            user(caller);
            return domain.overview();
        } else if (request instanceof DomainRequest.PauseNode pause) {
            return nodes.pause(ownNode(caller, pause.node()), pause.seconds());
        } else if (request instanceof DomainRequest.ResumeNode resume) {
            return nodes.resume(ownNode(caller, resume.node()), caller instanceof Caller.OfUser);
        } else if (request instanceof DomainRequest.RemoveNode remove) {
            return nodes.remove(ownNode(caller, remove.node()));
        }
        admin(caller);
        if (request instanceof DomainRequest.SetNode set) {
            return nodes.set(set);
        } else if (request instanceof DomainRequest.SetGroup set) {
            return nodes.setGroup(set);
        } else if (request instanceof DomainRequest.DrainNode drain) {
            return nodes.drain(drain);
        } else if (request instanceof DomainRequest.UpgradeNodes upgrade) {
            return upgrades.request(upgrade);
        } else if (request instanceof DomainRequest.CancelUpgrades cancel) {
            return upgrades.cancel(cancel);
        } else if (request instanceof DomainRequest.SetDomain set) {
            return nodes.setDomain(set);
        } else if (request instanceof DomainRequest.SetMaxTime set) {
            return timeLimit.set(set);
        } else if (request instanceof DomainRequest.SetResources set) {
            return resources.set(set);
        } else if (request instanceof DomainRequest.SetTeam set) {
            return teams.set(set);
        } else if (request instanceof DomainRequest.SetOwner set) {
            return teams.setOwner(set);
        } else if (request instanceof DomainRequest.SetFairAfter set) {
            return teams.setFairAfter(set);
        } else if (request instanceof DomainRequest.RemoveTeam remove) {
            return teams.remove(remove.name());
        } else if (request instanceof DomainRequest.SetUser set) {
            return users.set(set);
        } else if (request instanceof DomainRequest.DisableUser disable) {
            return users.disable(disable.name());
        } else if (request instanceof DomainRequest.EnableUser enable) {
            return users.enable(enable.name());
        } else if (request instanceof DomainRequest.RemoveUser remove) {
            return users.remove(remove.name());
        }
        throw unknown(request);
    }

    private UserEntry user(Caller caller) {
        UserEntry user = caller instanceof Caller.OfUser named ? world.users.get(named.name()) : null;
        if (user == null || user.removed.get()) {
            throw Refusals.forbidden("only a user of this domain may do that");
        }
        if (user.disabled.get()) {
            throw Refusals.forbidden("the user " + user.name() + " is disabled");
        }
        return user;
    }

    private LiveRun runOf(Caller caller) {
        LiveRun run = caller instanceof Caller.OfTask task ? world.runs.get(task.run()) : null;
        if (run == null) {
            throw Refusals.forbidden("only a running task may add tasks to its job, or wait for them");
        }
        return run;
    }

    private UserEntry admin(Caller caller) {
        UserEntry user = user(caller);
        if (!user.profile.get().admin()) {
            throw Refusals.forbidden("only an admin may do that, and " + user.name() + " is not one");
        }
        return user;
    }

    private NodeEntry ownNode(Caller caller, String name) {
        if (!caller.equals(new Caller.OfNode(name))) {
            admin(caller);
        }
        return world.node(name);
    }

    private static RefusedException unknown(Request<?> request) {
        return Refusals.badInput(
                "the manager does not know the request " + request.getClass().getSimpleName());
    }
}
