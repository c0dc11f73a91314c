package org.dandori.agent.owner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import org.dandori.agent.machine.LoadMeter.Reading;
import org.dandori.agent.owner.OwnerWatch.Look;
import org.dandori.agent.owner.OwnerWatch.Owner;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.internal.text.Hours;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnerWatchTest {
    private static final LocalDateTime MONDAY_NOON = LocalDateTime.of(2026, 3, 2, 12, 0);
    private static final long PLENTY = 8L << 30;
    private static final double AWAY = 1e6;

    private OwnerWatch watch = new OwnerWatch(Owner.PERSON);
    private OwnerRules rules = OwnerRules.DEFAULTS;
    private String desktopUser = "";
    private boolean onBattery;

    private Sample look(double seconds, double load, long free, double idle) {
        return watch.judge(
                new Look(
                        seconds,
                        MONDAY_NOON,
                        new Reading(load, true, free),
                        new Presence.Signs(idle, desktopUser, onBattery),
                        ""),
                rules,
                0);
    }

    @Test
    void lastingLoadFreezesWithNumbersAndTasksResumeAfterTheQuietTime() {
        assertThat(look(0, 3, PLENTY, AWAY).yielding()).isEmpty();
        assertThat(look(0.5, 0, PLENTY, AWAY).yielding()).isEmpty();
        look(1, 1.25, PLENTY, AWAY);
        assertThat(look(1.5, 1.25, PLENTY, AWAY).yielding()).contains("1.25 CPUs", "0.5");
        assertThat(look(60, 0, PLENTY, AWAY).yielding()).isNotEmpty();
        assertThat(look(62, 0, PLENTY, AWAY).yielding()).isEmpty();
    }

    @Test
    void scarceMemoryAsksForTheMemoryBack() {
        assertThat(look(0, 0, 100 << 20, AWAY))
                .returns(true, Sample::needsMemory)
                .returns(true, Sample::leave);
    }

    @Test
    void typingFreezesAtOnce() {
        assertThat(look(0, 0, PLENTY, 1))
                .returns(true, Sample::ownerActive)
                .extracting(Sample::yielding)
                .asString()
                .contains("someone");
        assertThat(look(61, 0, PLENTY, 62).yielding()).isEmpty();
    }

    @Test
    void theSubmitterIsNoIntruderUnlessAThresholdIsSet() {
        watch = new OwnerWatch(Owner.SUBMITTER);
        look(0, 4, 1, 0);
        assertThat(look(1, 4, 1, 0).yielding()).isEmpty();
        rules = new OwnerRules(2.0, null, null, null, null, null).over(OwnerRules.DEFAULTS);
        look(2, 4, 1, 0);
        assertThat(look(3, 4, 1, 0).yielding()).contains("4 CPUs");
    }

    @Test
    void aDedicatedNodeKeepsOnlyItsHours() {
        watch = new OwnerWatch(Owner.NONE);
        look(0, 4, 1, 0);
        assertThat(look(1, 4, 1, 0).yielding()).isEmpty();
        rules = new OwnerRules(null, null, null, null, null, "18:00-08:00").over(OwnerRules.DEFAULTS);
        assertThat(look(2, 0, PLENTY, AWAY))
                .returns(true, Sample::leave)
                .extracting(Sample::yielding)
                .asString()
                .contains("18:00-08:00");
    }

    @Test
    void hoursAreReadAsPeopleTypeThem() {
        for (String text : List.of(
                "Mon-Fri 18:00-08:00, Sat-Sun",
                "monday - FRIDAY 18-8; saturday,sunday",
                "mon-fri 18.00 – 8.00,sat-sun 0-24")) {
            Hours hours = Hours.parse(text);
            assertThat(hours.contains(MONDAY_NOON)).as(text).isFalse();
            assertThat(hours.contains(MONDAY_NOON.withHour(18))).as(text).isTrue();
            assertThat(hours.contains(MONDAY_NOON.plusDays(1).withHour(7)))
                    .as(text)
                    .isTrue();
            assertThat(hours.contains(MONDAY_NOON.minusDays(1))).as(text).isTrue();
        }
        for (String text : List.of("", "evenings", "18:00", "18-25", "6pm-8am", "18:60-20")) {
            assertThatThrownBy(() -> Hours.parse(text)).hasMessageContaining("18:00-08:00");
        }
    }

    @Test
    void aDesktopWhoseInputIsUnseenIsNamed() {
        desktopUser = "ann";
        assertThat(look(0, 0, PLENTY, 1).yielding()).contains("desktop of ann", "locked");
    }

    @Test
    void onlyANodeWithAnOwnerYieldsOnItsBatteryUnlessTheRuleIsSet() {
        onBattery = true;
        assertThat(look(0, 0, PLENTY, AWAY).yielding()).contains("battery");
        rules = new OwnerRules(null, null, null, null, null, null, false).over(OwnerRules.DEFAULTS);
        assertThat(look(1, 0, PLENTY, AWAY).yielding()).isEmpty();
        watch = new OwnerWatch(Owner.SUBMITTER);
        rules = OwnerRules.DEFAULTS;
        assertThat(look(2, 0, PLENTY, AWAY).yielding()).isEmpty();
        rules = new OwnerRules(null, null, null, null, null, null, true).over(OwnerRules.DEFAULTS);
        assertThat(look(3, 0, PLENTY, AWAY).yielding()).contains("battery");
        onBattery = false;
        assertThat(look(4, 0, PLENTY, AWAY).yielding()).isEmpty();
    }

    @Test
    void aPauseLastsItsTimeAndALinkIsNoPause(@TempDir Path folder) throws IOException {
        Path open = folder.resolve("open");
        Pauses pauses = new Pauses(folder.resolve("own"), open, account -> true);
        Pauses.begin(folder.resolve("elsewhere"), null);
        Files.createSymbolicLink(open.resolve("link"), folder.resolve("elsewhere"));
        Pauses.begin(open.resolve("over"), Duration.ofSeconds(-1));
        assertThat(pauses.current()).isEmpty();
        Pauses.begin(open.resolve("now"), Duration.ofHours(2));
        assertThat(pauses.current()).contains("by " + System.getProperty("user.name"), "for another");
    }
}
