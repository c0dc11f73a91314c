package org.dandori.agent.owner.desktop;

import java.util.HashMap;
import java.util.Map;
import java.util.StringTokenizer;

/** Lists of {@code NAME=value}, as the kernel and systemd print them. */
public final class Assignments {
    private Assignments() {}

    public static Map<String, String> read(String text, char separator) {
        Map<String, String> values = new HashMap<>();
        for (StringTokenizer entries = new StringTokenizer(text, String.valueOf(separator));
                entries.hasMoreTokens(); ) {
            String[] parts = entries.nextToken().split("=", 2);
            if (parts.length == 2) {
                values.put(parts[0], parts[1]);
            }
        }
        return values;
    }
}
