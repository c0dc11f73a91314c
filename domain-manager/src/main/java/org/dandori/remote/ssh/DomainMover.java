package org.dandori.remote.ssh;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.admin.SuccessionRequest;
import org.dandori.internal.protocol.admin.SuccessionRequest.MoveStep;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Secrets;
import org.dandori.manager.server.succession.Arrival;
import org.dandori.manager.server.succession.ArrivalPort;
import org.dandori.remote.install.InstallTarget;
import org.dandori.remote.install.Release;
import org.dandori.remote.install.ServiceFolder;
import org.dandori.remote.login.Destination;
import org.dandori.remote.login.Hop;
import org.dandori.remote.login.Logins;
import org.dandori.remote.login.Shell;
import org.dandori.remote.login.SshConfig;
import org.dandori.remote.login.SshConnection;
import org.dandori.remote.login.SshException;

/** Carries a domain from its manager to another machine. Whenever it is cut short, one of the two has all of it. */
public final class DomainMover {
    /** What {@code domain receive check} prints, if anything. */
    public static final String ALREADY_THERE = "here";

    public static final String FORWARDS = "forwards";

    private static final List<String> START = List.of("domain", "start", "--foreground", "--moved-here");
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final Duration POLL = Duration.ofMillis(100);

    private final Client client;
    private final List<String> options;
    private final Consumer<String> progress;
    private final String ticket = Secrets.fresh();
    private List<String> addresses = List.of();
    private boolean committing;

    /** @param addresses empty if it was there already */
    public record Moved(String host, List<String> addresses, boolean survivesReboot) {}

    /** @param options for {@code domain receive} there */
    public DomainMover(Client client, List<String> options, Consumer<String> progress) {
        this.client = client;
        this.options = options;
        this.progress = progress;
    }

    public Moved move(Destination destination, SshConfig config, Logins logins, Release release) throws IOException {
        progress.accept("connecting");
        List<Hop> route = config.route(destination);
        try (SshConnection connection = logins.open(route)) {
            InstallTarget site = InstallTarget.survey(connection, false);
            InstallTarget.Program program = site.upload(release, Release.Part.EVERYTHING, progress);
            String domain = client.welcome().domain();
            // Not the manager's own slot, which may be another domain's.
            ServiceFolder helper =
                    site.claim(new ServiceFolder.Purpose("arrival", domain, site.host()), "arrival-" + site.host());
            helper.prepare(program);
            try {
                String listen = client.call(new ManagerRequest.GetInfo()).listen();
                String found = receive(helper, out -> {}, "check", "--domain=" + domain, "--earlier=" + listen);
                if (found.equals(ALREADY_THERE)) {
                    return new Moved(site.host(), List.of(), true);
                }
                try (Link link = client.open(new SuccessionRequest.MoveDomain(site.host()))) {
                    boolean survivesReboot = carryOrUndo(
                            link,
                            ManagerHost.slotOn(site),
                            program,
                            route.get(route.size() - 1).host(),
                            found.equals(FORWARDS));
                    return new Moved(site.host(), addresses, survivesReboot);
                }
            } finally {
                removeQuietly(helper);
            }
        }
    }

    private static void removeQuietly(ServiceFolder helper) {
        try {
            helper.remove(true);
        } catch (IOException unreachable) {
            // It is one small script, which runs by no other's doing.
        }
    }

    private boolean carryOrUndo(
            Link link, ServiceFolder slot, InstallTarget.Program program, String ourName, boolean forwarded)
            throws IOException {
        try {
            return carry(link, slot, program, ourName);
        } catch (IOException | RefusedException e) {
            if (committing && !(e instanceof RefusedException refused && refused.code() == Refusal.Code.BAD_INPUT)) {
                throw new IOException(
                        "the manager fell silent at the last step (" + e.getMessage() + "). Nothing is lost: once it"
                                + " runs again, it either goes on or hands over, and 'dandori domain status' says which",
                        e);
            }
            link.close();
            undo(slot, forwarded);
            throw new IOException(e.getMessage() + ". The domain has not moved", e);
        }
    }

    private boolean carry(Link link, ServiceFolder slot, InstallTarget.Program program, String ourName)
            throws IOException {
        String who = client.welcome().user();
        link.readTimeout(Duration.ofHours(1));
        slot.configure(program, Map.of(), List.of(), START);
        slot.write("options", String.join("\n", START));
        progress.accept("copying logs and files");
        receive(slot, out -> link.receiveBytes().transferTo(out), "bulk");

        progress.accept("copying the store");
        send(link, new MoveStep.Pause());
        List<String> own = receive(
                        slot,
                        out -> link.receiveBytes().transferTo(out),
                        "rest",
                        "--ticket-hash=" + Secrets.hash(ticket),
                        "--by=" + who)
                .lines()
                .toList();
        // It may not know the name by which we reach it.
        String byOurName =
                Endpoint.address(ourName, Endpoint.hostAndPort(own.get(0)).getPort());
        List<String> all =
                Stream.concat(own.stream(), Stream.of(byOurName)).distinct().toList();

        progress.accept("starting the new manager");
        boolean survivesReboot = !slot.restart().isEmpty();
        addresses = awaitPort(slot, all);

        progress.accept("handing over");
        committing = true;
        send(link, new MoveStep.HandOver(slot.site().host(), all, ticket));
        link.receiveReply(Done.class);
        ArrivalPort.release(ticket, addresses);
        return survivesReboot;
    }

    private static void send(Link link, MoveStep step) throws IOException {
        link.send(step);
        link.flush();
    }

    private List<String> awaitPort(ServiceFolder slot, List<String> all) throws IOException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!slot.read("log").contains(Arrival.WAITING)) {
            ServiceFolder.Status status = slot.status();
            if (status.state() == ServiceFolder.State.STOPPED || System.nanoTime() - deadline > 0) {
                throw new SshException("the new manager did not start: " + status.lastWords());
            }
            Threads.sleep(POLL, "the move was interrupted");
        }
        List<String> reached = ArrivalPort.waitingFor(ticket, all);
        if (reached.isEmpty()) {
            throw new SshException("this machine cannot reach it at " + String.join(" or ", all)
                    + "; open that port, or choose another with --listen");
        }
        return reached;
    }

    private void undo(ServiceFolder slot, boolean forwarded) {
        try {
            slot.stop();
            receive(slot, out -> {}, "discard");
            if (forwarded) {
                slot.restart();
            } else {
                slot.remove(true);
            }
        } catch (IOException unreachable) {
            // What waits there gives up by itself, when it finds the old manager at work.
        }
    }

    private String receive(ServiceFolder slot, Shell.Input input, String... arguments) throws IOException {
        Shell.Result result = slot.dandori(
                input,
                Stream.of(List.of("domain", "receive"), List.of(arguments), options)
                        .flatMap(List::stream)
                        .toArray(String[]::new));
        if (result.exit() != 0) {
            throw new SshException(result.reason().replace("dandori: ", ""));
        }
        return result.output().strip();
    }
}
