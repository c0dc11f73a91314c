package org.dandori.startup;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.home.Home;
import org.dandori.internal.text.Durations;
import org.dandori.manager.server.succession.Arrival;
import org.dandori.manager.server.succession.Placement;
import org.dandori.manager.server.succession.Restoration;

/** Restores a backup on behalf of the command line, which sees no manager class. */
public final class Restorer {
    private Restorer() {}

    /**
     * @param sentences what to tell the user
     * @param sought the domain has nodes or users elsewhere, who know another address
     */
    public record Report(List<String> sentences, boolean sought) {}

    /** @param listen empty for the same port as before */
    public static Report restore(Home home, Path source, String listen, boolean noLocalNode, OtherMachines machines)
            throws IOException {
        Background.configureLogging();
        DomainSettings before = DomainSettings.read(home);
        Restoration.Restored restored =
                Restoration.restore(home, source, new Placement.Wishes(listen, false, noLocalNode), placement -> {
                    boolean sameHome = !placement.elsewhere();
                    new DomainSettings(
                                    !placement.listen().isEmpty(),
                                    placement.noLocalNode() || (sameHome && before.noLocalNode()),
                                    sameHome && before.foreground())
                            .write(home);
                    if (placement.elsewhere()) {
                        StrayNodes.begin(home, true, machines.options());
                    }
                });
        Arrival.discard(home);
        double age = Math.max(1, Math.rint(System.currentTimeMillis() / 1e3 - restored.taken()));
        List<String> report = new ArrayList<>();
        restored.passedOver().forEach(problem -> report.add("Passed over a newer backup: " + problem + "."));
        report.add("Restored the domain as it was " + Durations.format(age) + " ago (jobs: " + restored.jobs()
                + ", nodes: " + restored.nodes() + ", users: " + restored.users() + ")"
                + (restored.archive().equals(source) ? "." : ", from " + restored.archive() + "."));
        report.add("What was done since is undone, revocations included, and tasks that were running start afresh.");
        restored.previous().ifPresent(folder -> report.add("The state that it replaces is in " + folder + "."));
        return new Report(report, restored.sought());
    }
}
