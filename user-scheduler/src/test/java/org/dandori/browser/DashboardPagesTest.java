package org.dandori.browser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.browser.Browser.ENTER;
import static org.dandori.browser.Browser.ESCAPE;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import org.dandori.cli.Lab;

/** Working in the dashboard's pages, and reading a report. */
class DashboardPagesTest extends InBrowsers {
    private static final String MARKUP = "<img src=x onerror=alert(1)><!--<script></script>";
    private static final String OUTPUT = "document.querySelector('pre[aria-label=Output]')";
    private static final String PIPELINE = """
    name: align
    tasks:
      - {id: index, run: sleep 0.6, work: 0.6}
      - {id: "align-{n}", each: {n: [0.9, 0.5, 1.2, 0.6, 0.4, 1.0, 0.7, 0.3]}, run: "sleep {n}", work: "{n}", after: index}
      - {id: merge, run: "echo merging; sleep 600", work: 4, after: "align-*"}
      - {id: publish, run: sleep 1, after: merge}
      - {id: announce, run: sleep 1, after: publish}
    """;

    @InEach
    void focusScrollSelectionAndTypedTextOutlastRefreshes(Browser browser) throws IOException {
        String job = admin.submitTable(PIPELINE);
        visit(browser, "nodes");
        browser.see("accepts everyone's tasks", "accepts only ");
        browser.tabTo("hopper");
        browser.awaitRefresh("listNodes");
        browser.inspect("nodes");
        browser.press(ENTER);
        browser.see("Memory promised", "under the agent's account");
        browser.expect("document.title", "Node hopper · Dandori");
        browser.inspect("node");
        browser.press(ESCAPE);
        browser.expect("document.activeElement.matches('.tile')", "true");

        admin.awaitTask(job, "merge", "running");
        admin.run("move", job + "/merge").succeeded();
        Lab.until(() ->
                assertThat(admin.task(job, "merge").get("attemptCount").asInt()).isEqualTo(2));
        admin.run("suspend", job).succeeded();
        browser.find(".figure", "Tasks suspended1");
        assertThat(admin.run("users").out()).contains("SUSPENDED");
        browser.click("nav a", "Jobs");
        browser.find("main a", "align");
        browser.inspect("jobs");
        browser.click("main a", job + " align");
        browser.see("Since it started", "its job is suspended by its user", "moved");
        assertThat(browser.text()).doesNotContain("Predicted", "Running for");
        // The verdict may give the same figure in a sentence, but no other key may go by that name.
        assertThat(browser.text().replace("Its critical path is", "")).containsOnlyOnce("critical path");
        admin.run("resume", job).succeeded();
        browser.see("Running for", "waits for 1 task: 'merge'");
        browser.inspect("job");

        browser.resize(Browser.PHONE);
        browser.type("input[type=search]", "n");
        browser.script("document.querySelector('.scrolls').scrollLeft = 120");
        browser.click(".figure span", "Policy", 2);
        browser.awaitRefresh("getChart");
        admin.run("cancel", job).succeeded();
        browser.find(".heading .badge", "cancelled");
        assertThat(browser.value("getSelection().toString().trim()")).isEqualTo("Policy");
        assertThat(browser.value("document.querySelector('.scrolls').scrollLeft"))
                .isEqualTo("120");
        assertThat(browser.value("document.querySelector('input[type=search]').value"))
                .isEqualTo("n");
        browser.resize(Browser.DESKTOP);

        browser.click("nav a", "Usage");
        browser.see("Last 24 hours", "Last 30 days", "CPU time that owners took back");
        browser.inspect("usage");
    }

    @InEach
    void aSweepsResultsAreSortedByAMetric(Browser browser) throws IOException {
        String job = admin.submitTable("""
        - each: {rate: [9, 10, 0.5]}
          run: |
            printf '{"test": {"loss": %s}}' {rate} > "$DANDORI_METRICS"
        """);
        admin.awaitJob(job, "done");
        visit(browser, "job/" + job);
        browser.click("[aria-label=Results] th button", "test.loss");
        browser.expect(
                "[...document.querySelectorAll('[aria-label=Results] td:last-child')].map(cell => cell.innerText).join()",
                "0.5,9,10");
        browser.inspect("results");
    }

    @InEach
    void aFormReadsTextAsTheCommandLineDoesAndSendsOnlyWhatWasEdited(Browser browser) throws IOException {
        admin.run("user", "add", browser.name, "--max-cpus", "2").succeeded();
        visit(browser, "users");
        browser.type("input[type=search]", browser.name);
        browser.see("1–1 of 1");
        browser.inspect("users");
        browser.tabTo("Change");
        browser.press(ENTER);
        browser.type("#priority", "99999999999");
        browser.type("#maxGpus", "2,5");
        browser.type("#maxMemory", "512M");
        browser.type("#maxCpus", "four" + ENTER);
        browser.find("#maxCpus-problem", "'four' is not a number");
        browser.find("#maxGpus-problem", "'2,5' is not a whole number");
        browser.find("#priority-problem", "is too large");
        browser.inspect("form");
        assertThat(user(browser.name).get("maxCpus").asInt()).isEqualTo(2);

        browser.press(ESCAPE);
        browser.seeNo("Most CPUs");
        browser.press(ENTER);
        browser.type("#maxMemory", "512M");
        admin.run("user", "set", browser.name, "--max-cpus", "7").succeeded();
        browser.press(ENTER);
        browser.see("7 CPUs, 512M");
        assertThat(user(browser.name).get("maxMemory").asLong()).isEqualTo(512L << 20);
    }

    @InEach
    void aFailureIsReadRetriedAndCancelledByKeyboard(Browser browser) throws IOException {
        String job = admin.submitTable("""
     name: "%s"
     tasks:
       - id: flaky
         run: echo "try $DANDORI_ATTEMPT <b>"; [ $DANDORI_ATTEMPT = 1 ] && sleep 0.3 && exit 3; sleep 600
       - {id: next, run: "true", after: flaky}
       - {id: last, run: "true", after: next}
       - {id: absent, run: [no-such-program]}
     """.formatted(MARKUP));
        admin.awaitJob(job, "failed");
        visit(browser, "job/" + job);
        browser.see(MARKUP, "What went wrong", "could not start");
        assertThat(browser.count("rect.lost, main img")).isZero();
        browser.tabTo("flaky");
        browser.press(ENTER);
        browser.see("try 1 <b>");
        confirm(browser, "Retry task", "Retry the task");
        browser.see("try 2 <b>");
        browser.script(
                "getSelection().setBaseAndExtent(arguments[0].firstChild, 0, arguments[0].firstChild, 7)",
                browser.find("dialog p", "running on"));
        browser.awaitRefresh("getTask");
        assertThat(browser.value("getSelection().toString()"))
                .as("in a sentence whose time goes up")
                .isEqualTo("running");
        browser.press(ESCAPE);
        browser.seeNo("Attempt 2");

        String hint = browser.script("return arguments[0].textContent", browser.find("rect.failed", "flaky"))
                .asText();
        browser.click("rect.failed", "flaky");
        browser.see("try 1 <b>", hint.replaceAll("(?s).*failed, (.*s)\n.*", "$1 · on "));
        assertThat(browser.count("svg path")).as("moves").isZero();
        browser.inspect("task");
        browser.tabTo("Cancel task");
        browser.press(ENTER);
        browser.see("This also skips 2 tasks");
        browser.inspect("confirm");
        assertThat(admin.task(job, "flaky").get("state").asText()).isEqualTo("running");
        browser.tabTo("Cancel the task");
        browser.press(ENTER);
        browser.find("dialog .heading .badge", "cancelled");
        browser.click("dialog button", "Close");

        browser.click("button", "Retry job");
        browser.tabTo("Retry the job");
        browser.press(ENTER);
        admin.awaitTask(job, "flaky", "running");
    }

    @InEach
    void tasksAreSearchedSortedAndPagedWithTheirReasons(Browser browser) {
        admin.run("node", "drain", "hopper", "lovelace").succeeded();
        String job = admin.submitTable("tasks: [{id: 't-{n}', each: {n: {range: 1-1200}}, run: sleep 600}]");
        visit(browser, "job/" + job);
        browser.see("Waiting to start for", "1–50 of 1,200");
        assertThat(browser.text()).doesNotContain("Predicted", "Running for");
        browser.expect("[...document.querySelectorAll('td.prose')].filter(cell => cell.textContent).length", "50");
        browser.click("button", "Last");
        browser.see("1,151–1,200 of 1,200", "t-1200");
        browser.type("input[type=search]", "T-11");
        browser.see("1–50 of 111");
        browser.click("th button", "Task", 2);
        browser.expect("document.querySelector('td').textContent", "t-1199");
        admin.run("cancel", job).succeeded();

        admin.run("node", "resume", "lovelace").succeeded();
        browser.open(site + "#/nodes/hopper");
        confirm(browser, "Resume", "Resume it");
        browser.find("dialog .badge", "idle");
    }

    @InEach
    void aLogIsFollowedScrolledAndDownloaded(Browser browser) throws IOException {
        String job = admin.submit("--", """
     seq 100000; printf '\\033[31mred\\033[0m\\n10%%\\r50%%\\r\\033[Kall\\n'
     for n in $(seq 3000); do echo tick $n; sleep 0.2; done""");
        admin.awaitTask(job, "1", "running");
        visit(browser, "job/" + job + "/1");
        browser.see("100000\nred\nall\ntick 1\n", "The last 6");
        assertThat(browser.script("return getComputedStyle(arguments[0]).color", browser.find("pre span span", "red"))
                        .asText())
                .isEqualTo("rgb(255, 136, 128)");
        String fromEnd = OUTPUT + ".scrollHeight - " + OUTPUT + ".scrollTop - " + OUTPUT + ".clientHeight";
        browser.awaitRefresh("readLog");
        browser.expect(fromEnd + " < 4", "true");
        browser.script(OUTPUT + ".scrollTop -= 100");
        browser.expect("document.querySelector('[type=checkbox]').checked", "false");

        browser.script(OUTPUT + ".scrollTop = 500; window.firstBlock = " + OUTPUT + ".firstChild");
        String place = "Math.round(window.firstBlock.getBoundingClientRect().top - " + OUTPUT
                + ".getBoundingClientRect().top)";
        int before = Integer.parseInt(browser.value(place));
        browser.click("button", "Earlier lines");
        browser.see("\n80000\n");
        browser.awaitRefresh("readLog");
        assertThat(Integer.parseInt(browser.value(place))).isBetween(before - 1, before + 1);
        browser.click("button", "Beginning");
        browser.see("The first 64K", "1\n2\n3\n");
        browser.click("button", "Download");
        Path file = browser.downloads.resolve(job + "-1-1.out.txt");
        Lab.until(() -> assertThat(file).content().startsWith("1\n2\n").contains("100000\n\033[31mred", "tick 1\n"));
    }

    @InEach
    void aReportOfAFailedJobListsItsFailuresAndGivesNoAdvice(Browser browser) throws IOException {
        String job = admin.submit(
                "--name",
                MARKUP,
                "--",
                "test {} -le 2",
                ":::",
                "1",
                "2",
                "3",
                "4",
                "5",
                "6",
                "7",
                "8",
                "9",
                "10",
                "11",
                "12",
                "13",
                "14");
        admin.awaitJob(job, "failed");
        assertThat(admin.run("report", job, "-o", "missing/report.html").err())
                .contains("there is no folder")
                .doesNotContain("Exception");
        admin.run("report", job, "-o", "report.html").succeeded();
        browser.open(lab.work().resolve("report.html").toUri().toString());
        browser.see(MARKUP, "Report of ", "12 of its 14 tasks failed", "exit status 1 on", "And 2 more", "1–14 of 14");
        assertThat(browser.text()).doesNotContain("would help");
        assertThat(browser.count("img")).isZero();
        assertThat(browser.count("rect.failed")).isEqualTo(12);
        browser.inspect("report");
    }

    private static void confirm(Browser browser, String action, String answer) {
        browser.tabTo(action);
        browser.press(ENTER);
        browser.tabTo(answer);
        browser.press(ENTER);
        browser.seeNo(answer);
    }

    private JsonNode user(String name) {
        return admin.run("users", "--json")
                .succeeded()
                .json()
                .valueStream()
                .filter(user -> user.get("name").asText().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
