package org.dandori.agent.container;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.agent.gpu.Vendor;

/**
 * What differs between Apptainer and Podman. Both are given an image that has been unpacked into a folder: so no FUSE
 * helper has to outlive the task's last signal, and nothing is added to the user's own store of images.
 */
sealed interface ContainerRuntime permits Apptainer, Podman {
    /**
     * A container to start.
     *
     * @param root the unpacked image
     * @param mounts the node's paths that it sees, at the same places, outer ones first
     * @param script for the image's {@code /bin/sh}
     */
    record Request(Path root, List<Path> mounts, Path script, Set<Vendor> gpus, boolean terminal) {}

    String name();

    /** Writes what the runtime's program needs into the scratch folder, and returns that program's variables. */
    Map<String, String> prepare(Scratch scratch) throws IOException;

    List<String> command(Request request, Scratch scratch);

    /**
     * Shell text that unpacks the image {@code $source} into the new folder {@code root}.
     *
     * @param plainHttp whether its registry may do without TLS
     */
    String unpacking(Scratch scratch, boolean plainHttp);

    /** The variables of an unpacked image that the runtime does not set by itself. */
    Map<String, String> variablesOf(Path unpacked) throws IOException;

    /** The value of {@code --mount}. Both read it as a line of CSV, so any path can be quoted. */
    static String bind(Path path) {
        String quoted = path.toString().replace("\"", "\"\"");
        return "type=bind,\"source=" + quoted + "\",\"destination=" + quoted + "\"";
    }
}
