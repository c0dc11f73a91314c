package org.dandori.cli.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import org.dandori.internal.protocol.terminal.ToTerminal;
import org.junit.jupiter.api.Test;

class OutboxTest {
    @Test
    void aNewChannelRepeatsJustTheKeysThatDidNotArrive() throws InterruptedException {
        Outbox outbox = new Outbox();
        int first = outbox.restart();
        outbox.add(new byte[] {1, 2, 3});
        assertThat(outbox.next(first)).isInstanceOf(ToTerminal.Resize.class);
        assertThat(outbox.next(first)).usingRecursiveComparison().isEqualTo(new ToTerminal.Keys(0, new byte[] {1, 2, 3
        }));

        outbox.add(new byte[] {4});
        outbox.end();
        outbox.confirm(2);
        int second = outbox.restart();
        assertThat(outbox.next(first)).isNull();
        assertThat(outbox.next(second)).isInstanceOf(ToTerminal.Resize.class);
        assertThat(outbox.next(second)).usingRecursiveComparison().isEqualTo(new ToTerminal.Keys(2, new byte[] {3, 4}));
        assertThat(outbox.next(second)).isInstanceOf(ToTerminal.EndOfKeys.class);
    }
}
