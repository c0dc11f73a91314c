package org.dandori.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.dandori.cli.Lab;
import org.dandori.cli.Window;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shell in a real terminal. */
@Tag("system")
class PromptTest {
    private Lab lab;
    private Window window;

    @BeforeEach
    void open(@TempDir Path root) throws IOException {
        lab = new Lab(root);
        window = new Window(lab);
        lab.write("gated", "#!/bin/sh\necho begun $1; until [ -e $1 ]; do sleep 0.05; done; echo ended $1\n")
                .toFile()
                .setExecutable(true);
        window.start("bash --norc");
        window.type("dandori; dandori", "Enter");
        awaitPrompt();
    }

    @AfterEach
    void close() throws IOException {
        window.tmux("kill-server");
        lab.close();
    }

    private void awaitPrompt() {
        Lab.until(() -> assertThat(window.screen().strip()).endsWith(">"));
    }

    private void see(String text) {
        Lab.until(() -> assertThat(window.screen()).contains(text));
    }

    private void enter(String line, String answer) throws IOException {
        awaitPrompt();
        window.type(line, "Enter");
        see(answer);
    }

    @Test
    void keysAndJobControlActOnDomainJobs() throws IOException {
        enter("./gated one", "begun one");
        window.type("C-z");
        see("[1] Stopped  ./gated one");
        lab.admin().awaitJob("1", "suspended");
        enter("bg", "[1] ./gated one &");
        lab.admin().awaitJob("1", "running");
        enter("fg", "> fg\n./gated one");
        lab.write("one", "");
        see("ended one");
        assertThat(window.screen()).containsOnlyOnce("begun one");

        enter("./gated two", "begun two");
        window.type("C-c");
        lab.admin().awaitJob("2", "cancelled");

        enter("./gated three &", "[3] ./gated three");
        lab.write("three", "");
        see("[3] Done  ./gated three");

        enter("./gated four &", "[4] ./gated four");
        enter("kill %4", "[4] Cancelled");

        enter("./gated five &", "[5] ./gated five");
        awaitPrompt();
        window.type("C-d");
        see("Job 5 stays in the domain");
        enter("fg 5", "begun five");
        lab.write("five", "");
        see("ended five");
        enter("history", "./gated three &\n");
    }

    @Test
    void aProgramHasTheTerminalAndWhatItLeavesUnreadIsTheNextCommand() throws IOException {
        enter("sh -c 'trap \"echo caught$?\" INT; echo ask$?; read a; read a; exit $a'; echo status$?", "ask0");
        window.type("C-c");
        see("caught0");
        window.type("6", "Enter");
        see("status6");

        enter("./gated one", "begun one");
        window.type("echo ahead$((1 + 1))", "Enter");
        see("1 + 1");
        lab.write("one", "");
        see("ahead2");

        enter("./gated two; echo un$?reached", "begun two");
        window.type("C-c");
        enter("echo after$?", "after130");
        assertThat(window.screen()).doesNotContain("un130reached");
    }

    @Test
    void completesAndHandsTheTerminalToALocalCommand() throws IOException {
        lab.write("some folder/x", "");
        enter("!echo reading-$((1 + 1)); read line; echo got-$line", "reading-2");
        window.type("it", "Enter");
        see("got-it");
        enter("true && echo ran-$?", "ran-0");
        awaitPrompt();
        window.type("poli", "Tab", "y ", "suff", "Tab", "Enter");
        see("dandori (sufferage)");
        window.type("cd som", "Tab", "Enter");
        see("/some folder>");
        window.type("statu", "Tab");
        see("> status");
        window.type("Tab");
        see("> status 1");
        window.type("C-u", "node drain ", "Tab");
        see("node drain "
                + lab.admin().run("nodes", "--json").json().get(0).get("name").asText());
    }
}
