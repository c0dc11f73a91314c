package org.dandori.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.JobOptionTables;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.options.ScriptHeader;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.cli.slurm.submit.GpuWish;
import org.dandori.internal.slurm.Dependency;
import org.dandori.internal.slurm.FilePatterns;
import org.dandori.internal.slurm.HostLists;
import org.dandori.internal.slurm.Indexes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Slurm's notations. */
class SlurmOptionsTest {
    private static Options header(String lines) {
        return ScriptHeader.read("#!/bin/sh\n" + lines, JobOptionTables.sbatch(), true);
    }

    @ParameterizedTest
    @CsvSource({"5, 5", "0:90, 2", "1:00:01, 61", "2-, 2880", "1-2, 1560", "1-2:3, 1563", "0, 0", "UNLIMITED, 0"})
    void timesAreRoundedUpToMinutes(String text, int minutes) {
        assertThat(SlurmValues.timeLimit(text)).isEqualTo(60.0 * minutes);
    }

    @ParameterizedTest
    @CsvSource({"300, 300", "1gb, 1024", "1025K, 2", "1T, 1048576"})
    void memoryIsInMegabytes(String text, long megabytes) {
        assertThat(SlurmValues.memory("mem", text)).isEqualTo(megabytes << 20);
    }

    @ParameterizedTest
    @CsvSource({"gpu, 1, ''", "gpu:2, 2, ''", "gpu:a100, 1, a100", "gpu:a100:2, 2, a100", "gpu:4090:3, 3, 4090"})
    void gpusHaveACountAndAKind(String gres, int count, String kind) {
        assertThat(GpuWish.of(header("#SBATCH --gres=" + gres))).isEqualTo(new GpuWish(0, count, 0, kind));
    }

    @Test
    void aHeaderEndsAtTheFirstCommandAndWinsOverPbsLines() {
        Options options = header("#PBS -N old -l walltime=1:00:00\n#SBATCH -J 'a b' --out x#y\necho\n#SBATCH -t 9\n");

        assertThat(List.of(options.text("job-name"), options.text("output"), options.text("time")))
                .containsExactly("a b", "x", "1:00:00");
    }

    @Test
    void dependenciesMayShareAKind() {
        assertThat(SlurmValues.dependencies("afterok:1:2_3,after:4+5,singleton"))
                .map(Dependency::text)
                .containsExactly("afterok:1", "afterok:2_3", "after:4+5", "singleton");
        assertThatThrownBy(() -> SlurmValues.dependencies("afterok:")).isInstanceOf(SlurmFailure.class);
    }

    @Test
    void listsAndPatternsAreWrittenAsSlurmWritesThem() {
        assertThat(HostLists.compress(HostLists.expand("a[08-10,12],b"))).isEqualTo("a[08-10,12],b");
        assertThat(Indexes.format(Indexes.parse("1-5:2,2"))).isEqualTo("1-3,5");
        assertThat(new FilePatterns(7, 9, "3", "fit", "ann", "n1", 0, -1, 0).fill("%x-%A_%3a.%j.%N.%u%%"))
                .isEqualTo("fit-7_003.9.n1.ann%");
    }
}
