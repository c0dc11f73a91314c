package org.dandori.browser;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.dandori.cli.Account;
import org.dandori.cli.Spawned;
import org.dandori.internal.text.Durations;
import org.junit.jupiter.api.Test;

/** Logins, and pages whose manager comes and goes. */
class DashboardLoginTest extends InBrowsers {
    @Test
    void pagesSayThatTheManagerIsAwayAndGoOnWhenItIsBack() throws IOException, InterruptedException {
        Spawned spare = lab.startNode("spare");
        lab.awaitNodes("spare");
        admin.run("node", "drain", "spare").succeeded();
        spare.kill();
        browsers().forEach(browser -> visit(browser, "nodes"));
        browsers().forEach(browser -> browser.find(".tile", "sparedowndrained"));

        manager.signal("STOP");
        try {
            for (Browser browser : browsers()) {
                browser.see("The manager does not answer", "What you see is from");
                browser.inspect("silent");
            }
        } finally {
            manager.signal("CONT");
        }
        browsers().forEach(browser -> browser.seeNo("does not answer"));

        String remoteLink = openProxy(lab.addUser("remote")).out().strip();
        manager.kill();
        browsers().forEach(browser -> browser.see("The connection is cut"));
        double away = lastHeardSeconds();
        browsers().get(1).open(remoteLink);
        browsers().get(1).see("manager cannot be reached");
        manager = lab.startManager();
        browsers().get(1).see("remote", "hopper");
        assertThat(siteOf(link())).isEqualTo(site);
        for (Browser browser : browsers()) {
            browser.seeNo("The connection is cut");
            browser.inNewTab(() -> {
                browser.open(site + "#/users");
                browser.see("Recent share");
            });
            browser.awaitRefresh("listNodes");
        }
        assertThat(lastHeardSeconds()).isGreaterThan(away);
    }

    /** As the spare node's tile has it. */
    private double lastHeardSeconds() {
        return Durations.parse(browsers().get(0).value("document.body.innerText.match(/last heard (.*) ago/)[1]"));
    }

    @InEach
    void aLinkThatFailsSaysWhyAndANewOneLeadsToThePageAskedFor(Browser browser) throws IOException {
        String link = link();
        browser.open(link.substring(0, link.length() - 5));
        browser.see("This link is cut short");
        browser.open(link);
        browser.click("button", "Log out");
        browser.see("You have logged out");
        browser.open("about:blank");
        browser.open(link);
        browser.see("You have logged out");
        browser.open(admin.run("dashboard", "--expires", "1s").succeeded().line());
        browser.see("Your login has expired", "dandori dashboard");
        browser.inspect("login");

        browser.open(site + "#/usage");
        browser.expect("localStorage.getItem('wanted')", "#/usage");
        browser.inNewTab(() -> {
            browser.open(link());
            browser.see("Last 30 days");
            assertThat(browser.value("location.hash")).isEqualTo("#/usage");
        });
        browser.see("Last 30 days");
        browser.expect("document.title", "Usage · Dandori");
    }

    @InEach
    void aUserElsewhereKeepsTheirAddressAndSeesTheirRoleChange(Browser browser)
            throws IOException, InterruptedException {
        Account user = lab.addUser(browser.name);
        String othersJob = admin.submit("--", "true");
        Spawned proxy = openProxy(user);
        String address = siteOf(proxy.out());
        browser.open(proxy.out().strip());
        browser.see("hopper");
        browser.open(address + "#/job/" + othersJob);
        browser.see("you have no job");
        browser.click("nav a", "Users");
        browser.see("Recent share");
        assertThat(browser.count("td button")).isZero();
        admin.run("user", "set", browser.name, "--admin").succeeded();
        browser.see(browser.name + " (admin)", "Change");
        assertThat(browser.value("""
     fetch('api/v1/inviteUser', {method: 'POST', headers: {Authorization: `Bearer ${localStorage.token}`}})
         .then(reply => reply.status)""")).isEqualTo("403");

        proxy.kill();
        browser.see("The connection is cut");
        assertThat(siteOf(openProxy(user).out())).isEqualTo(address);
        browser.seeNo("The connection is cut");
        admin.run("revoke", browser.name).succeeded();
        browser.see("Your login was revoked");
    }

    private static Spawned openProxy(Account user) throws IOException {
        Spawned proxy = user.spawn("dashboard");
        proxy.awaitErr("Ctrl-C closes it");
        return proxy;
    }
}
