package org.dandori.cli.snakemake;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnakemakeSettingsTest {
    @TempDir
    Path folder;

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text);
    }

    private String merged(Map<String, String> environment, String... typed) {
        return String.join(" ", SnakemakeOptions.merged(List.of(typed), folder, environment, 8));
    }

    @Test
    void theUsersDefaultsGoOverTheProfiles() throws IOException {
        write(
                ".config/snakemake/lab/config.yaml",
                "jobs: 3\nmax-threads: 4\ndefault-resources: [mem_mb=300, chunks=7]");
        Map<String, String> environment = Map.of("HOME", folder.toString(), "SNAKEMAKE_PROFILE", "lab");
        assertThat(merged(environment, "all", "--default-res", "chunks=9", "-k"))
                .isEqualTo("--default-resources mem_mb=300 chunks=9 guessed_mem_mb=0 --jobs 3 --max-threads 4 all -k");
        assertThat(merged(Map.of(), "--max-threads=64", "--resources", "mem_mb=500"))
                .isEqualTo("--default-resources guessed_mem_mb=min(max(2*input.size_mb, 1000), 500) --jobs 500"
                        + " --max-threads 8 --resources mem_mb=500");
    }

    private List<String> submission(String rule) throws IOException {
        Path script = write("job.sh", """
                # properties = {"rule": "%s", "threads": 32, "resources": {"mem_mb": 1000, "guessed_mem_mb": 1000}}
                python -m snakemake --snakefile '%s' --force""".formatted(rule, folder.resolve("Snakefile")));
        return new JobScript(script).submission(Map.of("TOP_KEY", "", "A_KEY", "", "B_KEY", "", "NO_KEY", ""), 8);
    }

    @Test
    void aJobGetsWhatItsOwnRuleNamesAndStates() throws IOException {
        write("Snakefile", """
                key = os.environ["TOP_KEY"]
                include: "rules/b.smk"
                rule a:
                    shell: '''
                echo $A_KEY {resources.mem_mb}
                '''
                """);
        write("rules/b.smk", "rule b:\n    resources:\n        mem_mb = 1000\n    script: 'b.py'\n");
        write("rules/b.py", "print(os.environ['B_KEY'])");
        assertThat(submission("a"))
                .contains("--cpus=8")
                .noneMatch(word -> word.startsWith("--memory"))
                .endsWith(folder.resolve("job.sh").toString(), "$A_KEY", "$TOP_KEY");
        assertThat(submission("b"))
                .contains("--memory=1000M")
                .endsWith(folder.resolve("job.sh").toString(), "$B_KEY", "$TOP_KEY");
    }
}
