package org.dandori.ssh;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Invite;
import org.dandori.ssh.install.Release;
import org.dandori.ssh.install.Site;
import org.dandori.ssh.install.Slot;
import org.dandori.ssh.login.Connection;
import org.dandori.ssh.login.Destination;
import org.dandori.ssh.login.Hop;
import org.dandori.ssh.login.Logins;
import org.dandori.ssh.login.Shell;
import org.dandori.ssh.login.SshConfig;
import org.dandori.ssh.login.SshException;

/** Runs a domain's manager on another machine, as that account's own domain. */
public final class ManagerHost {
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
        try (Connection connection = logins.open(route)) {
            Site site = Site.survey(connection, false);
            Site.Program program = site.upload(release, Release.Part.EVERYTHING, progress);
            Slot slot = site.claim(new Slot.Purpose("manager", "-", site.host()), "manager-" + site.host());
            List<String> arguments = new ArrayList<>(List.of("domain", "start", "--foreground"));
            arguments.addAll(options);
            progress.accept("starting the manager");
            boolean survivesReboot =
                    slot.configure(program, Map.of(), List.of(), arguments).state() == Slot.State.CURRENT
                            || !slot.restart().isEmpty();
            Shell.Result answer = slot.dandori("domain", "admit");
            Slot.Status status = slot.status();
            if (status.state() == Slot.State.STOPPED) {
                slot.remove(false);
                throw new SshException("the manager stopped: " + status.lastWords());
            }
            Invite invite = Invite.parse(
                    answer.orFail("the manager does not answer").lines().reduce("", (earlier, later) -> later));
            return new Started(
                    byOurName(invite, route.get(route.size() - 1).host()),
                    site.host(),
                    survivesReboot,
                    slot.file("dandori"));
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
