package org.dandori.cli;

import java.nio.file.Path;
import java.util.List;

/** Does in one process what common commands do, so that the launcher can archive the classes that they load. */
public final class Rehearsal {
    private Rehearsal() {}

    /** The argument is a scratch folder, and {@code DANDORI_HOME} lies inside it. */
    public static void main(String[] arguments) {
        Context context = Context.ofThisProcess().withFolder(Path.of(arguments[0]));
        System.exit(Dispatcher.execute(context, List.of("help")));
    }
}
