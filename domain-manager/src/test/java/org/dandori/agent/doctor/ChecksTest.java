package org.dandori.agent.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.dandori.agent.cgroup.Enforcement;
import org.dandori.agent.cgroup.Enforcement.Finding;
import org.dandori.agent.cgroup.Obstacle;
import org.dandori.agent.owner.OwnerWatch;
import org.dandori.agent.owner.Presence;
import org.dandori.agent.owner.desktop.Logind;
import org.dandori.internal.gpu.GpuReport;
import org.dandori.internal.protocol.doctor.Check;
import org.dandori.internal.protocol.doctor.Examination;
import org.junit.jupiter.api.Test;

class ChecksTest {
    private static final Finding WORKS = new Finding("cgroup v2", null);
    private static final Enforcement WITHOUT_ROOT = new Enforcement(
            WORKS,
            WORKS,
            new Finding("watching", Obstacle.CONTROLLER_KEPT_FROM_ACCOUNTS),
            new Finding("freezing alone", Obstacle.NEEDS_ROOT));

    @Test
    void whatWorksIsToldApartFromEachLackAndItsRemedy() {
        List<Check> checks = ProtectionChecks.cgroups(WITHOUT_ROOT);
        assertThat(checks)
                .hasSize(2)
                .startsWith(Check.ok("cgroups", "freezing by cgroup v2, memory limits by cgroup v2"));
        assertThat(checks.get(1).finding()).startsWith("CPU limits only by watching");
        assertThat(checks.get(1).remedy()).contains("Delegate=cpu");
    }

    @Test
    void anOwnerWhoIsProtectedPoorlyIsWarnedOf() {
        Presence.Survey survey =
                new Presence.Survey(2, 0, List.of(), List.of(new Logind.Session("ann", false, true)), false);
        List<Check> warnings =
                new Examination(ProtectionChecks.owner(OwnerWatch.Owner.PERSON, WITHOUT_ROOT, () -> survey)).warnings();
        assertThat(warnings).extracting(Check::remedy).containsExactly(Doctor.AS_ROOT, Doctor.AS_ROOT);
        assertThat(warnings.get(0).finding()).startsWith("only freezing protects the owner");
        assertThat(warnings.get(0).naming("ws1 ws2", "").remedy()).isEqualTo("dandori node add --sudo ws1 ws2");
        assertThat(warnings.get(1).finding()).contains("desktop of ann");
        assertThat(ProtectionChecks.owner(OwnerWatch.Owner.NONE, WITHOUT_ROOT, () -> survey))
                .extracting(Check::level)
                .containsOnly(Check.Level.OK);
    }

    @Test
    void aFailingDriverAndAWrongClockAreWarnedOf() {
        GpuReport broken = new GpuReport(List.of(), List.of(), "Driver/library version mismatch", List.of());
        assertThat(Doctor.gpus(broken))
                .returns(Check.Level.WARNING, Check::level)
                .returns(broken.problem(), Check::finding);
        assertThat(Doctor.clock(-120).finding()).contains("2m", "behind");
    }
}
