package org.dandori.cli.remote;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.wire.Invite;
import org.dandori.startup.OtherMachines;
import org.dandori.startup.Stopper;

/** {@code domain start --on}. */
public final class ManagerPlacement {
    /** Makes the invite's domain the account's. */
    public interface Login {
        void with(Invite invite) throws IOException, InterruptedException;
    }

    private ManagerPlacement() {}

    /** @param options for {@code domain start} there */
    public static int start(Context context, String host, List<String> options, SshFlags ssh, Login login)
            throws IOException, InterruptedException {
        Home home = context.home();
        Optional<RecordedDomain> own = home.domain().filter(domain -> domain.runsAt(home));
        OtherMachines.Placed placed;
        try (StatusLine status = new StatusLine(context, 1)) {
            OtherMachines machines = ssh.machines(context, status);
            if (own.isPresent()) {
                // A host that shares this home would find the record, and refuse to start a second domain.
                Stopper.stopDomain(home);
                Files.delete(home.domainFile());
            }
            try {
                placed = machines.placeManager(host, options, step -> status.step(host, step));
            } catch (IOException e) {
                throw new CommandFailure(Exit.DOMAIN, host + ": " + e.getMessage());
            } finally {
                if (own.isPresent() && home.domain().isEmpty()) {
                    home.record(own.get());
                }
            }
        }
        context.say("The domain is running on " + host + ", so this machine can sleep or be switched off."
                + (placed.survivesReboot()
                        ? ""
                        : "\nIt offers neither systemd nor cron, so repeat this after it reboots."));
        // With a shared home, the manager has already recorded itself for this machine too.
        if (home.domain().filter(domain -> domain.host().equals(placed.host())).isEmpty()) {
            try {
                login.with(placed.invite());
            } catch (IOException e) {
                throw new CommandFailure(
                        Exit.DOMAIN,
                        e.getMessage()
                                + ".\nOpen that port to this machine or choose another with --listen, and repeat this; or work on "
                                + host + " with " + placed.command());
            }
        }
        if (own.isPresent()) {
            context.say(
                    "Your earlier domain's history and nodes stay with it; a bare 'dandori domain start' returns to it.");
        }
        return Exit.DONE;
    }
}
