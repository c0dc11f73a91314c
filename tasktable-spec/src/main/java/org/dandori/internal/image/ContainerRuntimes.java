package org.dandori.internal.image;

import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * A node's container runtimes. Trying one takes too long for an agent's start, so for a few seconds an installed one is
 * only untried. A task may be sent for its sake, and the agent then tries it first.
 *
 * @param working those that have run a container there
 */
public record ContainerRuntimes(List<String> working, List<String> untried) {
    public static final String APPTAINER = "apptainer";
    public static final String PODMAN = "podman";

    /** In the order of preference. */
    public static final List<String> NAMES = List.of(APPTAINER, PODMAN);

    public static final ContainerRuntimes NONE = new ContainerRuntimes(List.of(), List.of());

    public ContainerRuntimes {
        working = List.copyOf(working);
        untried = List.copyOf(untried);
    }

    /** Those that a task may be sent for. */
    public List<String> possible() {
        return untried.isEmpty()
                ? working
                : Stream.concat(working.stream(), untried.stream()).toList();
    }

    /** Those that can run the image. Tasks with equal lists fit the same nodes. */
    public static List<String> suiting(String image) {
        return image.isEmpty() ? List.of() : ImageName.needsApptainer(image) ? List.of(APPTAINER) : NAMES;
    }

    /** True for a task without an image. */
    public static boolean canRun(Collection<String> runtimes, String image) {
        return image.isEmpty() || suiting(image).stream().anyMatch(runtimes::contains);
    }

    /** Completes "the task". */
    public static String needs(String image) {
        return "needs " + (ImageName.needsApptainer(image) ? "Apptainer" : "Apptainer or Podman") + " for its image";
    }
}
