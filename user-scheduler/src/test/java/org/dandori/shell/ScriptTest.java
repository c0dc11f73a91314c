package org.dandori.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScriptTest {
    @Test
    void runsProgramsSweepsAndTablesOnTheDomain(@TempDir Path root) throws Exception {
        try (Lab lab = new Lab(root)) {
            lab.write("in/it's $odd.txt", "x\n");
            lab.write("in/table.yaml", "tasks: [{run: echo $WHO >by-table}]");
            lab.write("job.dsh", """
                    cd in
                    export WHO="a  b"
                    printenv WHO DANDORI_TASK
                    wc -c < {} > {.}.size ::: *.txt
                    table.yaml &
                    wait $!
                    false || echo "failed with $?"
                    policy fifo
                    echo n{} ::: {1..3} $1 | sort -r > sorted
                    !cat sorted
                    set -e
                    nosuchprogram
                    echo unreached
                    """);
            Result result = lab.admin().spawn("shell", "job.dsh", "4").finish().exited(127);
            assertThat(result.out()).isEqualTo("a  b\n1\nfailed with 1\nn4\nn3\nn2\nn1\n");
            assertThat(result.err()).contains("'nosuchprogram': command not found");
            assertThat(lab.read("in/it's $odd.size")).isEqualTo("2\n");
            assertThat(lab.read("in/by-table")).isEqualTo("a b\n");
            assertThat(lab.admin().status("5").get("policyUsed").asText()).isEqualTo("fifo");
        }
    }

    @Test
    @Tag("system")
    void environmentsAndExitStatusesAreAsInBash(@TempDir Path root) throws Exception {
        try (Lab lab = new Lab(root)) {
            lab.write("env/bin/tool", "#!/bin/sh\necho \"$MODE:$PRIVATE:$GONE\"; exit $1\n")
                    .toFile()
                    .setExecutable(true);
            lab.write("env/activate", """
                    leave() { PATH=$OLD_PATH; unset MODE; unset -f leave; }
                    if [ -z "$MODE" ]; then OLD_PATH=$PATH; fi
                    export PATH="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/bin:$PATH" MODE="two
                    lines $1"
                    PRIVATE=kept
                    unset GONE
                    return 4
                    """);
            lab.write("job.sh", """
                    export GONE=here
                    source env/activate on; echo $? $PRIVATE
                    tool 3; echo $?
                    tool 130 >/dev/null; echo $?
                    sh -c 'kill -KILL $$'; echo $?
                    tool 5 >/dev/null &
                    wait $!; echo $?
                    eval 'export MODE=evaluated'; echo $MODE
                    leave; tool 0; echo $? "[$MODE]"
                    ./env/activate on; echo $?
                    cd nowhere; echo $?
                    source nothing; echo $?
                    set -e
                    sh -c 'exit 9'
                    echo unreached
                    """);
            String expected = "4 kept\ntwo\nlines on::\n3\n130\n137\n5\nevaluated\n127 []\n126\n1\n1\n";
            assertThat(lab.admin().spawn("shell", "job.sh").finish().exited(9).out())
                    .isEqualTo(expected);
            Process bash = new ProcessBuilder("bash", "job.sh")
                    .directory(lab.work().toFile())
                    .start();
            assertThat(bash.getInputStream()).hasContent(expected);
        }
    }

    @Test
    void aScriptWithAMistakeStartsNothing(@TempDir Path root) throws IOException {
        try (Lab lab = new Lab(root)) {
            Result result = lab.admin()
                    .pipe("echo first\r\n\r\necho 'second\r\n", "shell")
                    .exited(2);
            assertThat(result.out()).isEmpty();
            assertThat(result.err()).contains("standard input", "3", "the closing ' is missing");
        }
    }
}
