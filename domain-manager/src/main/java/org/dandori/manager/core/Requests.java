package org.dandori.manager.core;

import java.util.List;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;

/** Decides who may make each request, and passes it to its handler. */
final class Requests {
    private final World world;
    private final Submissions submissions;
    private final JobQueries queries;
    private final JobControl control;
    private final NodeAdmin nodes;
    private final UserAdmin users;

    Requests(World world) {
        this.world = world;
        submissions = new Submissions(world);
        queries = new JobQueries(world);
        control = new JobControl(world);
        nodes = new NodeAdmin(world);
        users = new UserAdmin(world);
    }

    void answer(Event.Submitted submitted) {
        try {
            reply(submitted.ticket(), submissions.accept(user(new Caller.OfUser(submitted.user())), submitted));
        } catch (RefusedException e) {
            world.outbox.add(new Effect.Refuse(submitted.ticket(), e.refusal()));
        }
    }

    void answer(Event.Asked asked) {
        try {
            if (asked.request() instanceof JobRequest<?> request) {
                aboutJob(asked.ticket(), asked.caller(), request);
            } else if (asked.request() instanceof FileRequest<?> request) {
                new FileFacts(world).answer(asked.ticket(), asked.caller(), request);
            } else {
                reply(asked.ticket(), aboutDomain(asked.caller(), asked.request()));
            }
        } catch (RefusedException e) {
            world.outbox.add(new Effect.Refuse(asked.ticket(), e.refusal()));
        } catch (InputException e) {
            world.outbox.add(new Effect.Refuse(
                    asked.ticket(), new Refusal(Refusal.Code.BAD_INPUT, String.valueOf(e.getMessage()))));
        }
    }

    private void reply(long ticket, Object value) {
        world.outbox.add(new Effect.Reply(ticket, value));
    }

    private void aboutJob(long ticket, Caller caller, JobRequest<?> request) {
        JobSummary summary = world.jobs.summary(request.job());
        // Someone else's job is refused exactly as one that does not exist.
        if (summary == null || !reaches(caller, summary, request)) {
            throw Refusals.notFound("you have no job " + Printable.quote(request.job()));
        }
        if (request instanceof JobRequest.GetStatus status
                && status.limit() == 0
                && status.task().isEmpty()) {
            reply(ticket, new JobRequest.Page(summary, List.of(), 0, world.now));
            return;
        }
        JobEntry job = world.jobs.use(request.job());
        if (job == null) {
            world.outbox.add(new Effect.Load(ticket, request.job()));
        } else if (request instanceof JobRequest.Watch watch) {
            world.watches.begin(ticket, job, watch);
        } else if (request instanceof JobRequest.GetStatus status) {
            reply(ticket, queries.status(job, status));
        } else if (request instanceof JobRequest.GetTable table) {
            reply(ticket, JobQueries.table(job, table, caller.equals(new Caller.OfUser(job.user.name()))));
        } else if (request instanceof JobRequest.Spawn spawn) {
            reply(ticket, job.offspring.spawn(runOf(caller), spawn));
        } else if (request instanceof JobRequest.Await await) {
            world.joins.begin(ticket, runOf(caller).attempt, await);
        } else if (request instanceof JobRequest.ListChildOutputs list) {
            reply(ticket, job.offspring.outputs(runOf(caller).attempt.task, list));
        } else if (request instanceof JobRequest.Why why) {
            reply(ticket, new Explanations(world, job).explain(why.task()));
        } else if (request instanceof JobRequest.GetReasons reasons) {
            reply(ticket, Explanations.briefly(world, job, reasons.tasks()));
        } else {
            reply(ticket, change(job, request, caller.equals(new Caller.OfUser(job.user.name()))));
        }
    }

    private Done change(JobEntry job, JobRequest<?> request, boolean owner) {
        if (request instanceof JobRequest.Cancel cancel) {
            return control.cancel(job, cancel.task());
        } else if (request instanceof JobRequest.Suspend suspend) {
            return control.suspend(job, suspend.task());
        } else if (request instanceof JobRequest.Resume resume) {
            return control.resume(job, resume.task());
        } else if (request instanceof JobRequest.Retry retry) {
            return control.retry(job, owner ? retry : new JobRequest.Retry(job.id, retry.task(), ""));
        } else if (request instanceof JobRequest.Move move) {
            return control.move(job, move);
        } else if (request instanceof JobRequest.SetPolicy policy) {
            return control.setPolicy(job, policy.policy());
        }
        throw unknown(request);
    }

    private boolean reaches(Caller caller, JobSummary job, JobRequest<?> request) {
        if (caller instanceof Caller.OfTask task) {
            Run run = world.runs.get(task.run());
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
        return user.name().equals(job.user()) || (user.profile.admin() && !runsCode);
    }

    private Object aboutDomain(Caller caller, Request<?> request) {
        if (request instanceof DomainRequest.ListJobs list) {
            return queries.list(list.everyone() ? admin(caller) : user(caller), list);
        } else if (request instanceof DomainRequest.ListNodes) {
            return nodes.list(user(caller));
        } else if (request instanceof DomainRequest.ListUsers) {
            user(caller);
            return users.list();
        } else if (request instanceof DomainRequest.GetUsage usage) {
            return users.usage(user(caller), usage);
        } else if (request instanceof DomainRequest.GetOverview) {
            user(caller);
            return queries.overview();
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
        } else if (request instanceof DomainRequest.SetDomain set) {
            return nodes.setDomain(set);
        } else if (request instanceof DomainRequest.SetUser set) {
            return users.set(set);
        } else if (request instanceof DomainRequest.RemoveUser remove) {
            return users.remove(remove.name(), control);
        }
        throw unknown(request);
    }

    private UserEntry user(Caller caller) {
        UserEntry user = caller instanceof Caller.OfUser named ? world.users.get(named.name()) : null;
        if (user == null || user.removed) {
            throw Refusals.forbidden("only a user of this domain may do that");
        }
        return user;
    }

    private Run runOf(Caller caller) {
        Run run = caller instanceof Caller.OfTask task ? world.runs.get(task.run()) : null;
        if (run == null) {
            throw Refusals.forbidden("only a running task may add tasks to its job, or wait for them");
        }
        return run;
    }

    private UserEntry admin(Caller caller) {
        UserEntry user = user(caller);
        if (!user.profile.admin()) {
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
