package org.dandori.slurm;

import java.io.IOException;
import java.nio.file.Path;
import org.dandori.cli.Account;
import org.dandori.hosts.Tools;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real clients of Slurm, on a domain. Each script checks its own results, a failure and a cancel. */
@Tag("system")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SlurmClientsTest {
    /** Installed by .ci/setup/slurm-clients.sh, like Nextflow. */
    private static final String PROGRAMS = "/opt/dandori-slurm-clients/bin";

    private SlurmLab domain;

    @BeforeAll
    void open(@TempDir Path root) throws IOException {
        Tools.requireRootAnd(PROGRAMS + "/python", "/opt/dandori-nextflow/nextflow");
        domain = new SlurmLab(root);
    }

    @AfterAll
    void close() throws IOException {
        if (domain != null) {
            domain.close();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "with_submitit.py, python, -u",
        "with_dask.py, python, -u",
        "with_parsl.py, python, -u",
        "nextflow.sh, bash, -e",
        "snakemake-calls.sh, bash, -e"
    })
    void completesItsWork(String script, String interpreter, String option) throws Exception {
        Account user = domain.user.with("PATH", domain.links + ":" + PROGRAMS + ":" + System.getenv("PATH"));
        String path = SlurmLab.RESOURCES.resolve("clients").resolve(script).toString();

        SlurmLab.run(domain.lab.work().resolve(script), user.environment(), interpreter, option, path)
                .succeeded();
    }
}
