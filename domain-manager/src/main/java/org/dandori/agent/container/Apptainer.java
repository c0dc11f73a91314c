package org.dandori.agent.container;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.dandori.agent.gpu.Vendor;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.text.ShellWords;

/** Apptainer shares the node's processes, network and devices as it is, and ends by the signal that its task did. */
record Apptainer(String program) implements ContainerRuntime {
    /** Where it puts a GPU driver's libraries. */
    static final String DRIVER_LIBRARIES = "/.singularity.d/libs";

    @Override
    public String name() {
        return ContainerRuntimes.APPTAINER;
    }

    /** One that is reached by a link has its helpers beside its real place, as in conda's package. */
    @Override
    public Map<String, String> prepare(Scratch scratch) throws IOException {
        return Map.of(
                "PATH",
                scratch.searchPath() + ":" + Path.of(program).toRealPath().getParent());
    }

    @Override
    public List<String> command(Request request, Scratch scratch) {
        List<String> words = new ArrayList<>(List.of(
                program, "--silent", "exec", "--no-privs", "--no-eval", "--no-mount", "home,cwd,tmp", "--pwd", "/"));
        for (Vendor vendor : request.gpus()) {
            words.add(
                    switch (vendor) {
                        case NVIDIA -> "--nv";
                        case AMD -> "--rocm";
                    });
        }
        request.mounts().forEach(path -> words.addAll(List.of("--mount", ContainerRuntime.bind(path))));
        words.addAll(
                List.of(request.root().toString(), "/bin/sh", request.script().toString()));
        return words;
    }

    @Override
    public String unpacking(Scratch scratch, boolean plainHttp) {
        return "mkdir parts; APPTAINER_TMPDIR=$PWD/parts APPTAINER_CACHEDIR=$PWD/parts " + ShellWords.quote(program)
                + " --silent build --sandbox" + (plainHttp ? " --no-https" : "") + " root \"$source\"\n"
                + "chmod -R u+rwX parts; rm -rf parts\n";
    }

    @Override
    public Map<String, String> variablesOf(Path unpacked) {
        return Map.of();
    }
}
