package org.dandori.remote.ssh;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.dandori.internal.text.InputException;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Invite;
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

/** Runs a domain's manager on another machine, as that account's own domain. */
public final class ManagerHost {
    private static final String USUAL_ADDRESS = ":7470";
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /**
     * @param invite for the domain's first admin
     * @param host the machine's own name
     * @param command the dandori command there
     */
    public record Started(Invite invite, String host, boolean survivesReboot, String command) {}

    private ManagerHost() {}

    /**
     * Starts it, or upgrades it, or finds it running.
     *
     * @param options for {@code domain start} there
     */
    public static Started start(
            Destination destination,
            SshConfig config,
            Logins logins,
            Release release,
            List<String> options,
            Consumer<String> progress)
            throws IOException {
        progress.accept("connecting");
        List<Hop> route = config.route(destination);
        try (SshConnection connection = logins.open(route)) {
            InstallTarget site = InstallTarget.survey(connection, false);
            InstallTarget.Program program = site.upload(release, Release.Part.EVERYTHING, progress);
            ServiceFolder slot = slotOn(site);
            ServiceFolder.State state = slot.configure(program, Map.of(), List.of(), arguments(slot, options))
                    .state();
            progress.accept("starting the manager");
            boolean survivesReboot =
                    state == ServiceFolder.State.CURRENT || !slot.restart().isEmpty();
            Invite invite = awaitInvite(slot, state == ServiceFolder.State.STOPPED);
            return new Started(
                    byOurName(invite, route.get(route.size() - 1).host()),
                    site.host(),
                    survivesReboot,
                    slot.file("dandori"));
        }
    }

    static ServiceFolder slotOn(InstallTarget site) throws IOException {
        return site.claim(new ServiceFolder.Purpose("manager", "-", site.host()), "manager-" + site.host());
    }

    /** The domain keeps its settings, so a repeat names only what changes. */
    private static List<String> arguments(ServiceFolder slot, List<String> options) throws IOException {
        List<String> earlier = slot.read("options").lines().toList();
        if (options.isEmpty() && !earlier.isEmpty()) {
            return earlier;
        }
        List<String> arguments = new ArrayList<>(List.of("domain", "start", "--foreground"));
        arguments.addAll(options);
        if (earlier.isEmpty() && !options.contains("--listen")) {
            arguments.addAll(List.of("--listen", USUAL_ADDRESS));
        }
        slot.write("options", String.join("\n", arguments));
        return arguments;
    }

    /** @param startedNow if so, a manager that nobody could log in to is not left running */
    private static Invite awaitInvite(ServiceFolder slot, boolean startedNow) throws IOException {
        Shell.Result answer = awaitAnswer(slot);
        try {
            return Invite.parse(
                    answer.orFail("the manager does not answer").lines().reduce("", (earlier, later) -> later));
        } catch (SshException | InputException e) {
            if (startedNow) {
                slot.remove(false);
            }
            throw new SshException(String.valueOf(e.getMessage()), e);
        }
    }

    private static Shell.Result awaitAnswer(ServiceFolder slot) throws IOException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            Shell.Result answer = slot.dandori("domain", "admit");
            ServiceFolder.Status status = slot.status();
            if (status.state() == ServiceFolder.State.STOPPED) {
                // Else the next reboot would start what has just been reported as failed.
                slot.remove(false);
                throw new SshException("the manager stopped: " + status.lastWords());
            }
            if (answer.exit() == 0 || System.nanoTime() - deadline > 0) {
                return answer;
            }
        }
    }

    // The name by which we reached its SSH server is the likeliest to work from here, and it may not know that name.
    private static Invite byOurName(Invite invite, String host) {
        List<String> own = invite.endpoint().remote().addresses();
        Stream<String> ours = own.stream()
                .limit(1)
                .map(address ->
                        Endpoint.address(host, Endpoint.hostAndPort(address).getPort()));
        return new Invite(
                invite.endpoint()
                        .withAddresses(
                                Stream.concat(ours, own.stream()).distinct().toList()),
                invite.secret());
    }
}
