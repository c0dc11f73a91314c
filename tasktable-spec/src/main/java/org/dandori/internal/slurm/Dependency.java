package org.dandori.internal.slurm;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One job that another waits for.
 *
 * @param on null for {@link Kind#SINGLETON}
 * @param delay seconds after the other's start, for {@link Kind#AFTER}
 */
public record Dependency(Kind kind, @Nullable JobId on, double delay) {
    /** In Slurm's words. */
    public enum Kind {
        AFTER,
        AFTERANY,
        AFTEROK,
        AFTERNOTOK,
        AFTERCORR,
        SINGLETON;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public String text() {
        return kind.word() + (on == null ? "" : ":" + on.text()) + (delay > 0 ? "+" + Math.round(delay / 60) : "");
    }
}
