package org.dandori.cli.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.junit.jupiter.api.Test;

class PhrasesTest {
    /** Submitted at 1000, and retried after it had lain ended for 600 s. */
    private static JobSummary retried(State state, double ended) {
        JobSummary.Counts counts = new JobSummary.Counts(0, 0, 0, 1, 0, 0, 0, 0);
        return new JobSummary(
                "1", "ada", "", state, "/", "", "", "", 1000, 1001, ended, 600, counts, 1, 1, 0, 0, 0, true, List.of(),
                "");
    }

    @Test
    void aJobsTimeLeavesOutTheWaitForARetry() {
        assertThat(Phrases.age(retried(State.RUNNING, 0), 1605)).isEqualTo(5);
        assertThat(Phrases.age(retried(State.DONE, 1608), 9000)).isEqualTo(8);
    }
}
