package org.dandori.internal.slurm;

import java.util.List;
import java.util.stream.Collectors;

/**
 * What must be so before a job starts.
 *
 * @param begin seconds since 1970; 0 for any time
 * @param dependencies those that are not fulfilled yet
 * @param anyOf one of them is enough
 * @param never they can no longer be fulfilled
 * @param cancelIfNever the job is then cancelled, and does not wait for ever
 */
public record Conditions(
        boolean held,
        double begin,
        List<Dependency> dependencies,
        boolean anyOf,
        boolean never,
        boolean cancelIfNever) {
    public static final Conditions NONE = new Conditions(false, 0, List.of(), false, false, false);

    public Conditions withHeld(boolean value) {
        return new Conditions(value, begin, dependencies, anyOf, never, cancelIfNever);
    }

    public Conditions withBegin(double time) {
        return new Conditions(held, time, dependencies, anyOf, never, cancelIfNever);
    }

    public Conditions withDependencies(List<Dependency> left, boolean oneIsEnough, boolean failed) {
        return new Conditions(held, begin, List.copyOf(left), oneIsEnough, failed, cancelIfNever);
    }

    /** As {@code squeue} shows them. */
    public String describeDependencies() {
        return dependencies.stream()
                .map(each -> each.text() + (never ? "(failed)" : "(unfulfilled)"))
                .collect(Collectors.joining(anyOf ? "?" : ","));
    }
}
