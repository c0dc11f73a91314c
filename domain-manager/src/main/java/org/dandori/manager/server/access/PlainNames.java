package org.dandori.manager.server.access;

import java.util.regex.Pattern;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.text.Printable;

/** Nodes' names end up in file names, tokens and terminals, so they are plain. */
public final class PlainNames {
    private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9._-]{0,62}");

    private static final String TAKEN = " belongs to another node";

    private PlainNames() {}

    public static String require(String name) {
        if (!PLAIN.matcher(name).matches()) {
            throw new RefusedException(
                    Code.BAD_INPUT,
                    Printable.quote(name)
                            + " cannot name a node: use up to 63 letters, digits, '_', '.' and '-', the last two not first");
        }
        return name;
    }

    static RefusedException taken(String node) {
        return new RefusedException(
                Code.CONFLICT,
                "the name " + node + TAKEN + "; choose another with --name, or have an admin run 'dandori node remove "
                        + node + "'");
    }

    /** Whether an agent's log shows that refusal. One that was started over SSH leaves nothing else to go by. */
    public static boolean saysTaken(String log) {
        return log.contains(TAKEN);
    }

    /** A plain name for an account, which may be {@code DOMAIN\name}, or {@code ?} in a container. */
    public static String tidy(String account) {
        String name = account.replaceAll("[^A-Za-z0-9._-]", "_");
        return PLAIN.matcher(name).matches() && !name.equals("_") ? name : "user";
    }
}
