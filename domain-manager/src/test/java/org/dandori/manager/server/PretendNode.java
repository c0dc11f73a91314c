package org.dandori.manager.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Role;
import org.dandori.internal.wire.TaskToken;
import org.dandori.manager.core.Inventories;

/** A node of one CPU that speaks the real protocol, runs nothing, and serves one log for every run. */
final class PretendNode implements Closeable {
    final Credential credential;
    volatile byte[] log = new byte[0];
    volatile Link link;
    private final BlockingQueue<ToAgent> heard = new LinkedBlockingQueue<>();

    PretendNode(Credential credential) {
        this.credential = credential;
    }

    ToAgent.Registered connect(List<Long> runs) throws IOException {
        Link fresh = Link.connect(credential, Role.AGENT);
        link = fresh;
        Threads.create("pretend", () -> listen(fresh)).start();
        say(new FromAgent.Register(
                "life " + fresh.welcome().epoch(),
                Inventories.plain(1, 1L << 30, 0, 1, ""),
                Sample.IDLE,
                runs,
                List.of()));
        ToAgent.Registered registered = next(ToAgent.Registered.class);
        Threads.create("pretend", () -> beat(fresh)).start();
        return registered;
    }

    private static void beat(Link to) {
        try {
            while (true) {
                Thread.sleep(1000);
                to.send(new FromAgent.Heartbeat(0, Sample.IDLE));
                to.flush();
            }
        } catch (IOException | InterruptedException over) {
            to.close();
        }
    }

    private void listen(Link from) {
        try (from) {
            while (true) {
                ToAgent message = from.receive(ToAgent.class);
                if (message instanceof ToAgent.SendLog ask) {
                    byte[] all = log;
                    int start = (int) Math.min(ask.offset(), all.length);
                    say(new FromAgent.LogPart(
                            ask.ticket(),
                            all.length,
                            Arrays.copyOfRange(all, start, Math.min(all.length, start + ask.length())),
                            ""));
                } else if (!(message instanceof ToAgent.Start start && start.isProbe())) {
                    heard.add(message);
                }
            }
        } catch (IOException | RefusedException over) {
            // Tests look at the link.
        }
    }

    void say(FromAgent message) throws IOException {
        link.send(message);
        link.flush();
    }

    <M extends ToAgent> M next(Class<M> type) {
        try {
            while (true) {
                ToAgent message = heard.poll(60, TimeUnit.SECONDS);
                assertThat(message)
                        .as("a message of type " + type.getSimpleName())
                        .isNotNull();
                if (type.isInstance(message)) {
                    return type.cast(message);
                }
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** Takes no time, yet long enough that nothing is queued ahead. */
    void exit(long run, int status) throws IOException {
        say(FromAgent.Exited.of(run, Ending.exited(status, 1)));
    }

    Credential task(ToAgent.Start start) {
        return Credential.of(
                credential.endpoint(),
                TaskToken.derive(credential.token(), credential.node(), start.job(), start.run()));
    }

    @Override
    public void close() {
        link.close();
    }
}
