package org.dandori.agent.gpu;

import java.util.Locale;

/** The makers whose cards are found. */
public enum Vendor {
    NVIDIA,
    AMD;

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
