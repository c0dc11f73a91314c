package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.internal.text.ShellWords;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only shows on a terminal, in real shells under tmux. */
@Tag("system")
class InATerminalTest {
    Lab lab;

    @BeforeEach
    void open(@TempDir Path root) throws IOException {
        lab = new Lab(root);
        Path script = lab.write("bin/dandori", "#!/bin/sh\nexec " + ShellWords.join(Spawned.dandori()) + " \"$@\"\n");
        assertThat(script.toFile().setExecutable(true)).isTrue();
    }

    @AfterEach
    void close() throws Exception {
        tmux("kill-server");
        lab.close();
    }

    @Test
    void progressIsLiveControlCCancelsAndAClosedWindowDetaches() throws Exception {
        start("bash --norc");
        type("dandori run -j 1 -- sleep ::: 0 600", "Enter");
        Lab.until(() -> assertThat(screen()).containsPattern("% .*1 running"));
        assertThat(tmux("capture-pane", "-p", "-e")).contains("\u001b[");
        type("C-c");
        Lab.until(() -> assertThat(screen()).contains("Job 1 (sleep) cancelled"));

        type("dandori run -- 'echo begun; until test -e finish; do sleep 0.05; done'", "Enter");
        Lab.until(() -> assertThat(screen()).contains("\nbegun\n"));
        ProcessHandle shell = ProcessHandle.of(
                        Long.parseLong(tmux("display", "-p", "#{pane_pid}").strip()))
                .orElseThrow();
        List<ProcessHandle> commands = shell.children().toList();
        tmux("kill-server");
        Lab.until(() -> assertThat(commands)
                .isNotEmpty()
                .allMatch(command -> command.info().command().isEmpty()));
        lab.write("finish", "");
        lab.admin().run("wait", "2").succeeded();
    }

    @Test
    void bashCompletes() throws Exception {
        start("bash --norc");
        completes("eval \"$(dandori completion bash)\"");
    }

    @Test
    void zshCompletes() throws Exception {
        start("zsh -f");
        completes("autoload compinit; compinit -u -D; eval \"$(dandori completion zsh)\"");
    }

    private void completes(String setUp) throws Exception {
        lab.write("some-table.yaml", "");
        type(setUp + "; echo $((40 + 2))", "Enter");
        Lab.until(() -> assertThat(screen()).contains("\n42\n"));
        type("dandori subm", "Tab", "--poli", "Tab", "fif", "Tab", "some-", "Tab");
        Lab.until(() -> assertThat(screen()).contains("dandori submit --policy fifo some-table.yaml"));
    }

    private void start(String shell) throws Exception {
        tmux("-f", "/dev/null", "new-session", "-d", "-x", "120", "-y", "40", "exec " + shell);
    }

    private void type(String... keys) throws Exception {
        tmux(Stream.concat(Stream.of("send-keys"), Stream.of(keys)).toArray(String[]::new));
    }

    private String screen() throws Exception {
        return tmux("capture-pane", "-p");
    }

    private String tmux(String... arguments) throws Exception {
        List<String> command =
                new ArrayList<>(List.of("tmux", "-S", lab.work().resolve("tmux").toString()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(lab.work().toFile()).redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().putAll(lab.admin().environment());
        builder.environment().put("PATH", lab.work().resolve("bin") + ":" + System.getenv("PATH"));
        return new String(builder.start().getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    }
}
