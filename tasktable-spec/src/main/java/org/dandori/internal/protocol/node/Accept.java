package org.dandori.internal.protocol.node;

import java.util.Locale;

/** Whose code a node runs. The node decides, and checks it again at every start. */
public enum Accept {
    INVITER,
    ACCOUNTS,
    EVERYONE_AS_ME;

    /** As users read and type it. */
    public String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
