package org.dandori.manager.core.slurm;

import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.slurm.Conditions;
import org.dandori.internal.slurm.Dependency;
import org.dandori.internal.slurm.JobId;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.manager.core.state.JobGraph;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.UserEntry;

/** Checks what is special about a submission in Slurm's terms. */
public final class SlurmIntake {
    private static final int HIGHEST_SIGNAL = 64;

    private final SlurmJobs slurm;

    SlurmIntake(SlurmJobs slurm) {
        this.slurm = slurm;
    }

    /** Returns the spec as it is to be kept, with each dependency naming a job and its indexes. */
    public JobSpec checked(UserEntry user, JobSpec spec, JobGraph graph) {
        SlurmJob job = spec.slurm();
        if (job == null) {
            return spec;
        }
        if (!graph.tasks.stream().map(task -> task.id()).toList().equals(job.elements())
                || graph.tasks.stream()
                        .anyMatch(task ->
                                task.like().repeatable() || !task.like().after().isEmpty())) {
            throw Refusals.badInput("the tasks of a Slurm job must be its elements, and stand alone");
        }
        if (job.warning() != null) {
            requireSignal(job.warning().signal());
        }
        Conditions asked = job.conditions();
        Conditions conditions =
                asked.withDependencies(resolved(user, asked.dependencies(), asked.anyOf()), asked.anyOf(), false);
        return spec.withSlurm(
                new SlurmJob(job.script(), job.array(), job.layout(), job.warning(), conditions, job.labels()));
    }

    static void requireSignal(int signal) {
        if (signal < 1 || signal > HIGHEST_SIGNAL) {
            throw Refusals.badInput("there is no signal " + signal);
        }
    }

    List<Dependency> resolved(UserEntry user, List<Dependency> asked, boolean anyOf) {
        List<Dependency> found = new ArrayList<>();
        for (Dependency dependency : asked) {
            JobId on = dependency.on();
            SlurmJobs.Named named = on == null ? null : slurm.find(on);
            if (on == null) {
                found.add(dependency);
            } else if (named == null || !named.summary().user().equals(user.name())) {
                throw Refusals.badInput("Job dependency problem: you have no job " + on.text());
            } else if (anyOf && dependency.kind() == Dependency.Kind.AFTERCORR) {
                throw Refusals.badInput("Job dependency problem: aftercorr cannot be one of several alternatives");
            } else {
                JobId whole = new JobId(Long.parseLong(named.job()), named.indexes(), "");
                found.add(new Dependency(dependency.kind(), whole, dependency.delay()));
            }
        }
        return found;
    }
}
