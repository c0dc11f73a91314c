package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only shows on a terminal, in real shells under tmux. */
@Tag("system")
class InATerminalTest {
    Lab lab;
    Window window;

    @BeforeEach
    void open(@TempDir Path root) throws IOException {
        lab = new Lab(root);
        window = new Window(lab);
    }

    @AfterEach
    void close() throws Exception {
        window.tmux("kill-server");
        lab.close();
    }

    @Test
    void progressIsLiveControlCCancelsAndAClosedWindowDetaches() throws Exception {
        window.start("bash --norc");
        window.type("dandori run -j 1 -- sleep ::: 0 600", "Enter");
        Lab.until(() -> assertThat(window.screen()).containsPattern("% .*1 running"));
        assertThat(window.tmux("capture-pane", "-p", "-e")).contains("\u001b[");
        window.type("C-c");
        Lab.until(() -> assertThat(window.screen()).contains("Job 1 (sleep) cancelled"));

        window.type("dandori run -- 'echo begun; until test -e finish; do sleep 0.05; done'", "Enter");
        Lab.until(() -> assertThat(window.screen()).contains("\nbegun\n"));
        ProcessHandle shell = ProcessHandle.of(Long.parseLong(
                        window.tmux("display", "-p", "#{pane_pid}").strip()))
                .orElseThrow();
        List<ProcessHandle> commands = shell.children().toList();
        window.tmux("kill-server");
        Lab.until(() -> assertThat(commands)
                .isNotEmpty()
                .allMatch(command -> command.info().command().isEmpty()));
        lab.write("finish", "");
        lab.admin().run("wait", "2").succeeded();
    }

    @Test
    void bashCompletes() throws Exception {
        window.start("bash --norc");
        completes("eval \"$(dandori completion bash)\"");
    }

    @Test
    void zshCompletes() throws Exception {
        window.start("zsh -f");
        completes("autoload compinit; compinit -u -D; eval \"$(dandori completion zsh)\"");
    }

    private void completes(String setUp) throws Exception {
        lab.write("some-table.yaml", "");
        window.type(setUp + "; echo $((40 + 2))", "Enter");
        Lab.until(() -> assertThat(window.screen()).contains("\n42\n"));
        window.type("dandori subm", "Tab", "--poli", "Tab", "fif", "Tab", "some-", "Tab");
        Lab.until(() -> assertThat(window.screen()).contains("dandori submit --policy fifo some-table.yaml"));
    }
}
