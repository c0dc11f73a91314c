package benchmarks.campus;

import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.internal.wire.Backoff;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Role;
import org.jspecify.annotations.Nullable;

/** Speaks the whole agent protocol over TLS. Its tasks only let their {@code work} pass, in seconds. */
final class LightAgent {
    static final int CPUS = 4;

    private static final long MEMORY = 16L << 30;
    private static final Sample IDLE = new Sample(0, MEMORY, false, "", false, false, false, 0);
    private static final Sample OWNED =
            new Sample(1, MEMORY, true, "someone is at the machine", false, false, false, 0);

    private final Credential credential;
    private final Inventory inventory;
    private final Tally tally;
    private final Map<Long, Run> runs = new LinkedHashMap<>();
    private final Map<Long, FromAgent.Exited> exits = new LinkedHashMap<>();
    private @Nullable Link link;
    private double heartbeat = 5;
    private double sinceBeat;
    private boolean owned;
    private volatile boolean cutOff;
    private volatile boolean registered;
    private volatile boolean closed;

    /** What all the agents have seen. */
    static final class Tally {
        final AtomicLong starts = new AtomicLong();
        final AtomicLong dials = new AtomicLong();
        /** Runs that the manager had given up as lost by the time their node was back. */
        final AtomicLong givenUp = new AtomicLong();
        /** By job, the starts of a second or later attempt. */
        final Map<String, Integer> reruns = new ConcurrentHashMap<>();
    }

    private static final class Run {
        final ToAgent.Start start;
        double seconds;
        boolean frozen;

        Run(ToAgent.Start start) {
            this.start = start;
        }
    }

    LightAgent(Credential credential, String group, double speed, Tally tally) {
        this.credential = credential;
        this.tally = tally;
        inventory = new Inventory(
                credential.node(),
                "x86_64",
                "linux",
                CPUS,
                MEMORY,
                0,
                speed,
                group,
                List.of(),
                Accept.EVERYONE_AS_ME,
                false,
                false,
                false,
                "",
                List.of(),
                "",
                Ability.OF_THIS_BUILD,
                List.of(),
                "",
                null);
        Thread thread = new Thread(null, this::serve, "agent", 256 * 1024);
        thread.setDaemon(true);
        thread.start();
    }

    boolean registered() {
        return registered;
    }

    /** Pauses between tries as the real agent does. */
    private void serve() {
        Backoff backoff = Backoff.ofAgent(Duration.ofMillis(50), Duration.ofSeconds(10));
        while (!closed) {
            try {
                if (!cutOff) {
                    converse(backoff);
                }
            } catch (IOException | RefusedException e) {
                registered = false;
            }
            try {
                Thread.sleep(backoff.next().toMillis());
            } catch (InterruptedException e) {
                return;
            }
        }
    }

    private void converse(Backoff backoff) throws IOException {
        tally.dials.incrementAndGet();
        try (Link fresh = Link.connect(credential, Role.AGENT)) {
            synchronized (this) {
                link = fresh;
                say(new FromAgent.Register(
                        "life",
                        inventory,
                        owned ? OWNED : IDLE,
                        List.copyOf(runs.keySet()),
                        List.copyOf(exits.values())));
                flush();
            }
            while (!closed) {
                ToAgent message = fresh.receive(ToAgent.class);
                backoff.reset();
                if (!cutOff) {
                    hear(message);
                }
            }
        }
    }

    private synchronized void hear(ToAgent message) {
        if (message instanceof ToAgent.Start start) {
            if (!exits.containsKey(start.run()) && runs.putIfAbsent(start.run(), new Run(start)) == null) {
                tally.starts.incrementAndGet();
                if (start.attempt() > 1) {
                    tally.reruns.merge(start.job(), 1, Integer::sum);
                }
            }
        } else if (message instanceof ToAgent.Acknowledge acknowledge) {
            acknowledge.runs().forEach(exits::remove);
        } else if (message instanceof ToAgent.Registered welcome) {
            heartbeat = welcome.heartbeat();
            registered = true;
        } else if (message instanceof ToAgent.Stop stop && runs.containsKey(stop.run())) {
            if (stop.stale()) {
                tally.givenUp.incrementAndGet();
            }
            end(stop.run(), Ending.of(Ending.Kind.STOPPED, "", 0));
        } else if (message instanceof ToAgent.Freeze freeze && runs.get(freeze.run()) != null) {
            runs.get(freeze.run()).frozen = true;
        } else if (message instanceof ToAgent.Thaw thaw && runs.get(thaw.run()) != null) {
            runs.get(thaw.run()).frozen = false;
        }
    }

    /** Lets time pass. */
    synchronized void tick(double seconds) {
        for (Run run : List.copyOf(runs.values())) {
            if (!owned && !run.frozen && !runs.containsKey(run.start.after())) {
                run.seconds += seconds;
                if (run.seconds * inventory.speed() >= run.start.task().work()) {
                    end(run.start.run(), Ending.exited(0, run.seconds));
                }
            }
        }
        sinceBeat += seconds;
        if (sinceBeat >= heartbeat) {
            sinceBeat = 0;
            say(new FromAgent.Heartbeat(0, owned ? OWNED : IDLE));
        }
        flush();
    }

    synchronized void setOwned(boolean now) {
        if (owned != now) {
            owned = now;
            sinceBeat = heartbeat;
        }
    }

    /** Like a dead switch: the connection stays open, and nothing passes. Afterwards the agent dials again. */
    synchronized void setCutOff(boolean now) {
        cutOff = now;
        registered = false;
        if (!now && link != null) {
            link.close();
        }
    }

    private void end(long run, Ending ending) {
        runs.remove(run);
        FromAgent.Exited exit = FromAgent.Exited.of(run, ending);
        exits.put(run, exit);
        say(exit);
    }

    private void say(FromAgent message) {
        use(open -> open.send(message));
    }

    private void flush() {
        use(Link::flush);
    }

    private interface Use {
        void of(Link link) throws IOException;
    }

    private void use(Use use) {
        if (link != null && link.isOpen() && !cutOff) {
            try {
                use.of(link);
            } catch (IOException e) {
                link.close();
            }
        }
    }

    synchronized void close() {
        closed = true;
        if (link != null) {
            link.close();
        }
    }
}
