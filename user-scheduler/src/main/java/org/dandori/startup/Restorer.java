package org.dandori.startup;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.home.Home;
import org.dandori.internal.text.Durations;
import org.dandori.manager.server.routes.Backups;

/** Restores a backup on behalf of the command line, which sees no manager class. */
public final class Restorer {
    private Restorer() {}

    /** Gives what to tell the user, a sentence each. */
    public static List<String> restore(Home home, Path archive) throws IOException {
        Background.configureLogging();
        Backups.Restored restored = Backups.restore(home, archive);
        double age = Math.max(1, Math.rint(System.currentTimeMillis() / 1e3 - restored.taken()));
        List<String> report = new ArrayList<>();
        report.add("Restored the domain as it was " + Durations.format(age) + " ago (jobs: " + restored.jobs()
                + ", nodes: " + restored.nodes() + ", users: " + restored.users() + ").");
        report.add("What was done since is undone, revocations included, and tasks that were running start afresh.");
        restored.previous().ifPresent(folder -> report.add("The state that it replaces is in " + folder + "."));
        return report;
    }
}
