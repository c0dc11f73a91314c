package org.dandori.browser;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Spawned;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One domain with two remote nodes, and Chromium and Firefox, shared by the tests of a class. */
@Tag("system")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class InBrowsers {
    Lab lab;
    Account admin;
    Spawned manager;

    /** The address without a page or a login. */
    String site;

    private final List<Browser> browsers = new ArrayList<>();

    /** A test that is run with each browser. */
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest(name = "{0}", autoCloseArguments = false)
    @MethodSource("browsers")
    @interface InEach {}

    @BeforeAll
    void start(@TempDir Path root) throws IOException, InterruptedException {
        lab = new Lab(root);
        admin = lab.admin();
        manager = lab.startManager();
        lab.startNode("hopper", "--cpus", "2", "--speed", "1.1", "--group", "servers", "--accept", "everyone-as-me");
        lab.startNode("lovelace", "--cpus", "3", "--speed", "1", "--group", "desks", "--accept", "inviter");
        for (Driver.Kind kind : Driver.Kind.values()) {
            browsers.add(new Browser(kind, root));
        }
        lab.awaitNodes("hopper", "lovelace");
        site = siteOf(link());
    }

    @AfterEach
    void leaveNothingRunning() {
        admin.run("jobs", "--all", "--json")
                .succeeded()
                .json()
                .forEach(job -> admin.run("cancel", job.get("id").asText()));
        for (Browser browser : browsers) {
            browser.open("about:blank");
            assertThat(browser.errors()).as("script errors in " + browser).isEmpty();
        }
    }

    @AfterAll
    void stop() throws IOException {
        try {
            browsers.forEach(Browser::close);
        } finally {
            lab.close();
        }
    }

    List<Browser> browsers() {
        return browsers;
    }

    String link() {
        return admin.run("dashboard").succeeded().line();
    }

    static String siteOf(String link) {
        return link.substring(0, link.indexOf('#'));
    }

    /** Logs in as the admin, and goes to a page such as {@code job/3}. */
    void visit(Browser browser, String page) {
        browser.open(link());
        browser.see("Log out");
        browser.open(site + "#/" + page);
    }
}
