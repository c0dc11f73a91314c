package org.dandori.manager.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.dandori.manager.server.loop.SteadyClock;
import org.junit.jupiter.api.Test;

class SteadyClockTest {
    private double wall = 1000;
    private double monotonic = 5;
    private final SteadyClock clock = new SteadyClock(() -> wall, () -> monotonic);

    @Test
    void aWallClockSetBackChangesNothing() {
        wall -= 600;
        monotonic += 0.5;
        assertThat(clock.now()).isEqualTo(1000.5);
        assertThat(clock.slept()).isFalse();
    }

    @Test
    void aSleepingMachineAndAStoppedProcessAreBothNoticedOnce() {
        wall += 300;
        assertThat(clock.now()).isEqualTo(1300);
        assertThat(clock.slept()).isTrue();
        assertThat(clock.slept()).isFalse();
        wall += 10;
        monotonic += 10;
        assertThat(clock.now()).isEqualTo(1310);
        assertThat(clock.slept()).isTrue();
    }
}
