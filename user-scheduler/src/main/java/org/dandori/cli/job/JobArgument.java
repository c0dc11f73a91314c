package org.dandori.cli.job;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** Mixins for the optional {@code JOB[/TASK]} of the commands that look at one job. */
interface JobArgument {
    final class OneTask {
        @Parameters(arity = "0..1", paramLabel = JobRef.LABEL, description = "Default: your latest job.")
        @Nullable
        String typed;
    }

    final class ManyTasks {
        @Parameters(
                arity = "0..1",
                paramLabel = JobRef.LABEL,
                description = "TASK may be a pattern such as 'align-*'. Default: your latest job.")
        @Nullable
        String typed;
    }
}
