package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The dashboard and a report, in a real browser. */
@Tag("system")
class DashboardTest {
    private static final String MARKUP = "<img src=x onerror=document.title='ran'><!--<script>";
    private static final String PIPELINE = """
            name: align
            tasks:
              - {id: index, run: sleep 1, work: 1}
              - id: "align-{n}"
                each: {n: [1.6, 0.9, 2.4, 1.2, 0.7, 1.9, 1.1, 0.8, 1.4, 0.6]}
                run: sleep {n}
                work: "{n}"
                after: index
              - {id: merge, run: "echo merging; until [ -e go ]; do sleep 0.1; done", work: 4, after: "align-*"}
              - {id: publish, run: sleep 1, after: merge}
            """;

    @TempDir
    Path root;

    @Test
    void showsAndControlsADomainForThoseAllowed() throws Exception {
        try (Lab lab = new Lab(root);
                Browser browser = new Browser(root.resolve("browser"))) {
            Account admin = lab.admin();
            lab.startManager();
            String link = admin.run("dashboard").succeeded().line();
            String site = link.substring(0, link.indexOf('#'));
            browser.open(site);
            browser.see("Log in", "dandori dashboard");
            browser.photograph("login");
            assertThat(browser.complaints()).allMatch(complaint -> complaint.contains("401"));

            browser.open(link);
            browser.see("No nodes yet");
            browser.photograph("nodes-empty");
            assertThat(browser.script("return location.href").asText()).doesNotContain("login");
            browser.click("nav a", "Jobs");
            browser.see("No jobs yet");
            browser.photograph("jobs-empty");

            lab.startNode(
                    "hopper", "--cpus", "2", "--speed", "1.1", "--group", "servers", "--accept", "everyone-as-me");
            lab.startNode("lovelace", "--cpus", "3", "--speed", "1", "--group", "desks", "--accept", "everyone-as-me");
            Account bo = lab.addUser("bo");
            lab.awaitNodes("hopper", "lovelace");
            String job = admin.submitTable(PIPELINE);
            admin.awaitTask(job, "merge", "running");
            String odd = bo.submit("--name", MARKUP, "--", "echo \"" + MARKUP + "\"; sleep 600");
            moveAndSuspend(admin, job);

            browser.click("nav a", "Nodes");
            browser.see("hopper", "speed 1.1", "servers", "working");
            browser.photograph("nodes");
            browser.click("nav a", "Jobs");
            browser.see(MARKUP, "align");
            browser.photograph("jobs");
            browser.click("main a", "align");
            browser.see("waits for 1 task: 'merge'", "critical path", "moved", "suspended", "planned");
            assertThat(browser.count("rect.done")).isEqualTo(11);
            browser.photograph("job");
            browser.click("rect.running", "merge");
            browser.see("merging", "running on");
            browser.photograph("task");
            browser.click("dialog button", "Close");

            browser.click("nav a", "Users");
            browser.click("tr:not(:has(td:first-child .soft)) button", "Change");
            browser.script("document.querySelector('[name=cpus]').value = 3");
            browser.photograph("quota");
            browser.click("dialog button", "Save");
            browser.see("3 CPUs");
            browser.photograph("users");

            lab.write("go", "");
            admin.awaitJob(job, "done");
            browser.click("nav a", "Nodes");
            browser.click(".tile", "hopper");
            browser.see("Memory promised");
            browser.photograph("node");
            browser.click("dialog button", "Drain, moving");
            browser.see("drained");
            assertThat(browser.script(
                                    "return send('inviteUser', {user: me.user}).then(() => 200, problem => problem.status)")
                            .asInt())
                    .isEqualTo(403);

            asAnOrdinaryUser(browser, bo, job, odd);

            assertThat(admin.run("report", job).succeeded().out()).contains("Bound by", "dandori-job-1.html");
            browser.open(lab.work().resolve("dandori-job-1.html").toUri().toString());
            browser.see("Job 1: align", "Where the time went");
            assertThat(browser.count("rect.done")).isEqualTo(13);
            assertThat(browser.count("rect.planned")).isPositive();
            browser.photograph("report");
            bo.run("report", odd, "-o", "odd.html").succeeded();
            browser.open(lab.work().resolve("odd.html").toUri().toString());
            browser.see(MARKUP);
            assertThat(browser.count("img")).isZero();
            assertThat(browser.complaints())
                    .allMatch(complaint -> complaint.contains("status of 40") || complaint.contains("ERR_CONNECTION"));
        }
    }

    private static void moveAndSuspend(Account admin, String job) {
        admin.run("move", job + "/merge").succeeded();
        Lab.until(() ->
                assertThat(admin.task(job, "merge").get("attemptCount").asInt()).isEqualTo(2));
        admin.run("suspend", job + "/merge").succeeded();
        admin.awaitTask(job, "merge", "suspended");
        admin.run("resume", job + "/merge").succeeded();
    }

    private static void asAnOrdinaryUser(Browser browser, Account bo, String othersJob, String ownJob)
            throws Exception {
        Spawned door = bo.spawn("dashboard");
        door.awaitErr("Ctrl-C closes it");
        String link = door.out().strip();
        String site = link.substring(0, link.indexOf('#'));
        browser.open(link);
        browser.click("nav a", "Users");
        browser.see("Recent share");
        assertThat(browser.count("main button")).isZero();
        browser.open(site + "#/job/" + othersJob);
        browser.see("you have no job");
        browser.open(site + "#/job/" + ownJob);
        browser.click("rect.running", "1");
        browser.see("Output\n" + MARKUP);
        assertThat(browser.count("main img, dialog img")).isZero();
        browser.click("dialog button", "Close");
        browser.click("main button", "Cancel job");
        browser.click("dialog button", "Cancel the job");
        bo.awaitJob(ownJob, "cancelled");
    }
}
