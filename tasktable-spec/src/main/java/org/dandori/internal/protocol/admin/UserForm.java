package org.dandori.internal.protocol.admin;

import java.util.Map;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Sizes;
import org.jspecify.annotations.Nullable;

/** A user's settings as they are typed, on the command line or in the dashboard. */
public final class UserForm {
    private static final int NO_LIMIT = -1;

    private UserForm() {}

    /** Admins. As {@link DomainRequest.SetUser}, from text. A null leaves a setting as it is. */
    public record EditUser(
            String name,
            @Nullable String priority,
            @Nullable String maxCpus,
            @Nullable String maxMemory,
            @Nullable String maxGpus,
            @Nullable String maxDisk)
            implements Request<Edited> {}

    /** @param problems by field; if there are any, nothing was changed */
    public record Edited(Map<String, String> problems) {}

    public static int priority(String typed) {
        return Numbers.parseWhole(typed, Integer.MIN_VALUE);
    }

    /** A limit on CPUs or GPUs; negative for none. */
    public static int count(String typed) {
        return isNone(typed) ? NO_LIMIT : Numbers.parseWhole(typed, 0);
    }

    /** A limit on memory; negative for none. */
    public static long size(String typed) {
        return isNone(typed) ? NO_LIMIT : Sizes.parse(typed);
    }

    private static boolean isNone(String typed) {
        return typed.strip().equalsIgnoreCase("none") || typed.strip().equalsIgnoreCase("unlimited");
    }
}
