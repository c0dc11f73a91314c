package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.internal.text.ShellWords;

/** A real terminal, under a tmux of its own, with {@code dandori} on its PATH. */
public final class Window {
    private final Lab lab;

    public Window(Lab lab) throws IOException {
        this.lab = lab;
        Path script = lab.write("bin/dandori", "#!/bin/sh\nexec " + ShellWords.join(Spawned.dandori()) + " \"$@\"\n");
        assertThat(script.toFile().setExecutable(true)).isTrue();
    }

    public void start(String program) throws IOException {
        tmux("-f", "/dev/null", "new-session", "-d", "-x", "120", "-y", "50", "exec " + program);
    }

    public void type(String... keys) throws IOException {
        tmux(Stream.concat(Stream.of("send-keys"), Stream.of(keys)).toArray(String[]::new));
    }

    public String screen() throws IOException {
        return tmux("capture-pane", "-p", "-J").replaceAll("(?m) +$", "");
    }

    public String tmux(String... arguments) throws IOException {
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
