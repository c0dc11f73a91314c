package org.dandori.cli;

import java.util.List;
import java.util.OptionalInt;

/** A quicker way to run some command lines. Like the commands, it is found by name, as its package uses this one. */
public interface Shortcut {
    /** The exit status; empty if nothing was done, and the command line is still to be run. */
    OptionalInt attempt(Context context, List<String> arguments);

    static Shortcut ofThisBuild() {
        try {
            return Class.forName("org.dandori.cli.delegation.DelegatedRun$Entry")
                    .asSubclass(Shortcut.class)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("a class is missing from this build", e);
        }
    }
}
