package org.dandori.manager.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.manager.server.Bench.refused;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.internal.protocol.slurm.SlurmRequest;
import org.dandori.internal.slurm.JobId;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Role;
import org.dandori.manager.core.Inventories;
import org.dandori.manager.core.input.AuditEntries;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.store.AuditLog;
import org.dandori.manager.store.Keys;
import org.dandori.manager.store.ServerChange;
import org.dandori.manager.store.Store;
import org.dandori.remote.slurm.Pool;
import org.dandori.remote.slurm.PoolRequest;
import org.dandori.remote.ssh.MachineRequest;
import org.junit.jupiter.api.Test;

class AuditTest extends WithBench {
    private List<String> lines(String who, String action, String subject) throws IOException {
        return bench.admin.call(new Audit.ListAudit(who, action, subject, 0, 0, 0, 0)).entries().stream()
                .map(entry -> (entry.who() + ": " + entry.action() + " " + entry.subject()).strip()
                        + (entry.details().isEmpty() ? "" : " " + entry.details()))
                .toList();
    }

    @Test
    void changesAreRecordedOnceAndOutlastARestartButReadsAndRefusalsAreNot() throws IOException {
        Client ana = bench.connect(bench.addUser("ana"));
        bench.addNode("ws1");
        String job = Bench.submit(ana, 1);
        ana.call(new JobRequest.Suspend(job, ""));
        bench.summary(job);
        bench.admin.call(new JobRequest.Cancel(job, ""));
        bench.admin.call(new DomainRequest.SetUser("ana", false, null, null, 0, -1, null, null));
        bench.admin.download(new ManagerRequest.Backup(), OutputStream.nullOutputStream());
        refused(Code.NOT_FOUND, () -> bench.admin.call(new DomainRequest.RemoveNode("nowhere")));
        refused(Code.NOT_FOUND, () -> bench.admin.call(new ManagerRequest.RevokeUser("nobody")));
        refused(Code.FORBIDDEN, () -> ana.call(new Audit.ListAudit("", "", "", 0, 0, 0, 0)));
        ana.call(new ManagerRequest.RevokeUser("ana"));
        bench.restart();

        assertThat(lines("", "", ""))
                .filteredOn(line -> !line.startsWith(Audit.MANAGER))
                .containsExactly(
                        "ana: revoke user ana",
                        "boss: backup",
                        "boss: set user ana {priority=0, maxCpus=none}",
                        "boss: cancel " + job + " {owner=ana}",
                        "node ws1: join ws1 {invitedBy=boss}",
                        "boss: invite node {uses=1}",
                        "ana: log in ana {invitedBy=boss}",
                        "boss: invite user ana",
                        "boss: add user ana {admin=no}");
        assertThat(lines("boss", "invite user", "ana")).hasSize(1);
        assertThat(lines("ana", "", "ana")).hasSize(2);
    }

    @Test
    void anAdminsScancelIsRecordedForEachJobOfAnother() throws IOException {
        String hers = Bench.submit(bench.connect(bench.addUser("ana")), 1);
        String own = Bench.submit(bench.admin, 1);
        bench.admin.call(SlurmRequest.ListSlurmJobs.of(List.of(), false));
        bench.admin.call(new SlurmRequest.CancelSlurmJobs(
                List.of(JobId.parse(own).orElseThrow(), JobId.parse(hers).orElseThrow())));
        assertThat(lines("boss", "", ""))
                .filteredOn(line -> line.contains("slurm"))
                .singleElement(InstanceOfAssertFactories.STRING)
                .contains("cancel slurm jobs " + hers, "owner=ana");
    }

    @Test
    void anAgentThatReturnsWithAnotherOfferIsRecordedOnce() throws IOException {
        PretendNode node = bench.addNode("ws1");
        for (int life = 0; life < 2; life++) {
            Link link = bench.keep(Link.connect(node.credential, Role.AGENT));
            link.send(new FromAgent.Register(
                    "life", Inventories.plain(3, 1L << 30, 0, 1, ""), Sample.IDLE, List.of(), List.of()));
            link.flush();
            link.receive(ToAgent.class);
        }
        assertThat(lines("", "change offer", "")).containsExactly("node ws1: change offer ws1 {cpus=3}");
    }

    @Test
    void pagesMeetWithoutGapOrOverlapAndAPeriodExcludesItsEnd() {
        try (Store store = Store.open(folder.resolve("other.db"))) {
            List<Change> changes = new ArrayList<>();
            for (int time = 1; time <= 25; time++) {
                changes.add(new Change.AddAudit(new Audit.Entry(0, time, "ana", "", "backup", "", Map.of())));
            }
            store.commit(changes);
            List<Double> times = new ArrayList<>();
            long next = 0;
            do {
                Audit.Page page = store.audit().page(new Audit.ListAudit("ana", "", "", 3, 9, next, 3));
                page.entries().forEach(entry -> times.add(entry.time()));
                next = page.next();
            } while (next != 0);
            assertThat(times).containsExactly(8.0, 7.0, 6.0, 5.0, 4.0, 3.0);
        }
    }

    @Test
    void anEntryOutsideTheCoreStandsOrFallsWithItsChange() {
        try (Store store = Store.open(folder.resolve("other.db"))) {
            Change add = new ServerChange.AddCredential(new Keys.Key("hash", Keys.Kind.USER, "ana", "boss"));
            AuditLog log = store.audit();
            assertThatThrownBy(() -> log.around(AuditLog.entry("ana", "undone", "", Map.of()), () -> {
                        store.commit(List.of(add, add));
                        return 0;
                    }))
                    .hasMessageContaining("contradicts");
            assertThatThrownBy(() -> log.around(AuditLog.entry("ana", "done", "", Map.of()), () -> {
                        store.commit(List.of(add));
                        throw new IOException("crashed");
                    }))
                    .hasMessage("crashed");
            assertThat(log.page(new Audit.ListAudit("", "", "", 0, 0, 0, 0)).entries())
                    .extracting(Audit.Entry::action)
                    .containsExactly("done");
        }
    }

    @Test
    void secretsAreWithheld() throws IOException {
        String invite = bench.nodeInvite(1).text();
        Pool pool = new Pool(
                "gpu", List.of("--export=A=hunter2"), 2, 0, 0, "", "/x", Map.of("B", "hunter2"), null, "", null);
        MachineRequest.Machine machine = new MachineRequest.Machine(
                "ws1", "ssh://me:hunter2@ws1", false, Map.of("--join", invite, "--api-token", "hunter2"), 0);
        bench.admin.call(new MachineRequest.SetMachine(machine));
        String logged = lines("", "", "")
                + AuditEntries.of(0, new Caller.OfUser("boss"), "", new PoolRequest.SetPool(pool), Map.of())
                        .toString();
        assertThat(logged)
                .contains("set machine ws1", "subject=gpu", "most=2")
                .doesNotContain("hunter2", invite, bench.manager.credential().token());
    }
}
