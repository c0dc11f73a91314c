package org.dandori.internal.protocol.doctor;

import java.util.List;

/** All that was found about one machine. */
public record Examination(List<Check> checks) {
    public List<Check> warnings() {
        return checks.stream()
                .filter(check -> check.level() == Check.Level.WARNING)
                .toList();
    }
}
