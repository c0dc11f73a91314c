package org.dandori.cli.help;

import java.util.Objects;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Main;
import org.dandori.cli.Subcommand;
import picocli.CommandLine.Command;

@Command(description = "Print Dandori's version.", footer = "dandori version")
public final class VersionCommand extends Subcommand {
    @Override
    protected int run(Context context) {
        String version = Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "unpackaged");
        context.out().println("dandori " + version + " on Java " + Runtime.version());
        return Exit.DONE;
    }
}
