package org.dandori.agent.container;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.dandori.agent.gpu.Vendor;
import org.dandori.agent.process.Launch;
import org.dandori.agent.process.Proc;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.text.ShellWords;
import org.jspecify.annotations.Nullable;

/**
 * Podman, made to keep a container among its caller's processes. Each call has its own state and settings, in a scratch
 * folder, so that killing it leaves no container, lock or mount behind, and the user's other containers are not touched.
 *
 * @param engine the OCI runtime below it; empty for Podman's own choice
 */
record Podman(String program, String engine) implements ContainerRuntime {
    private static final String VARIABLES = "variables.json";

    /** The monitor leaves its parent, and is known as the task's by the mark. Locks in shared memory would leak. */
    private static final String SETTINGS = """
            [containers]
            default_sysctls = []
            [engine]
            cgroup_manager = "cgroupfs"
            conmon_env_vars = [%s, %s]
            events_logger = "none"
            lock_type = "file"
            """;

    /** Without an overlay every layer is a whole copy. Only the user's own id need be mapped, as all files become theirs. */
    private static final String UNPACKING = """
            mkdir parts; export TMPDIR=$PWD/parts
            call() { %s --root "$PWD/parts/$driver" --storage-driver $driver --storage-opt $driver.ignore_chown_errors=true "$@"; }
            driver=overlay; call images >/dev/null 2>&1 || driver=vfs
            id=$(call pull --quiet %s "$source")
            id=$(echo "$id" | head -n 1)
            call image inspect --format '{"variables": {{json .Config.Env}}}' "$id" >%s
            container=$(call create --network=none --image-volume=ignore --entrypoint= "$id" none)
            mkdir root
            { call export "$container" && : >parts/whole; } | tar -x -C root --no-same-owner --anchored --exclude='dev/*'
            [ -e parts/whole ]
            call unshare sh -c 'umount parts/overlay/overlay 2>/dev/null; rm -rf parts'
            """;

    /** @param variables as NAME=VALUE */
    record ImageSettings(@Nullable List<String> variables) {}

    @Override
    public String name() {
        return ContainerRuntimes.PODMAN;
    }

    /** With no way to systemd, which it would ask to move it out of the task's cgroup. */
    @Override
    public Map<String, String> prepare(Scratch scratch) throws IOException {
        String settings = SETTINGS.formatted(
                Json.text("PATH=" + scratch.searchPath()), Json.text(Launch.MARK + "=" + scratch.mark()));
        return Map.of(
                "CONTAINERS_CONF",
                scratch.write("containers.conf", settings).toString(),
                "XDG_RUNTIME_DIR",
                scratch.folder().toString(),
                "DBUS_SESSION_BUS_ADDRESS",
                "unix:path=/dev/null");
    }

    private List<String> start(Scratch scratch) {
        List<String> words = new ArrayList<>(List.of(
                program,
                "--log-level=fatal",
                "--runroot=" + scratch.folder().resolve("r"),
                "--tmpdir=" + scratch.folder().resolve("libpod/tmp"),
                "--network-config-dir=" + scratch.folder().resolve("networks")));
        if (!engine.isEmpty()) {
            words.add("--runtime=" + engine);
        }
        return words;
    }

    private List<String> withoutImages(Scratch scratch, String... arguments) {
        List<String> words = start(scratch);
        words.addAll(List.of("--root=" + scratch.folder().resolve("store"), "--storage-driver=vfs"));
        words.addAll(List.of(arguments));
        return words;
    }

    @Override
    public List<String> command(Request request, Scratch scratch) {
        List<String> words = withoutImages(
                scratch,
                "run",
                "--rm",
                "--cgroups=no-conmon",
                "--pid=host",
                "--network=host",
                "--uts=host",
                "--ulimit=host",
                "--group-add=keep-groups",
                "--security-opt=seccomp=unconfined",
                "--security-opt=label=disable",
                "--read-only",
                "--read-only-tmpfs=false",
                "--volume=/dev/shm:/dev/shm");
        if (hasSpareIds(scratch.user())) {
            words.add("--userns=keep-id");
        }
        if (Files.exists(Path.of("/etc/localtime"))) {
            words.add("--tz=local");
        }
        words.addAll(
                request.terminal()
                        ? List.of("--interactive", "--tty", "--detach-keys=", "--log-driver=none")
                        : List.of("--log-driver=passthrough"));
        // All of them, so that the task's variables count the cards as they do outside.
        for (Vendor vendor : request.gpus()) {
            words.addAll(
                    switch (vendor) {
                        case NVIDIA -> List.of("--device=nvidia.com/gpu=all");
                        case AMD -> List.of("--device=/dev/kfd", "--device=/dev/dri");
                    });
        }
        request.mounts()
                .forEach(path -> words.add("--mount=" + ContainerRuntime.bind(path) + ",bind-propagation=rslave"));
        // The overlay takes the mount points, which would otherwise stay in the image for later tasks to find.
        words.addAll(List.of(
                "--rootfs", request.root() + ":O", "/bin/sh", request.script().toString()));
        return words;
    }

    /** Without them the user can only be the container's root, which has the same rights to files. */
    private static boolean hasSpareIds(Scratch.User user) {
        return Stream.of("/etc/subuid", "/etc/subgid")
                .allMatch(file -> Proc.read(file)
                        .lines()
                        .anyMatch(line -> line.startsWith(user.name() + ":") || line.startsWith(user.uid() + ":")));
    }

    @Override
    public String unpacking(Scratch scratch, boolean plainHttp) {
        return UNPACKING.formatted(ShellWords.join(start(scratch)), plainHttp ? "--tls-verify=false" : "", VARIABLES);
    }

    @Override
    public Map<String, String> variablesOf(Path unpacked) throws IOException {
        ImageSettings settings = Json.read(Files.readAllBytes(unpacked.resolve(VARIABLES)), ImageSettings.class);
        Map<String, String> variables = new HashMap<>();
        for (String entry : Objects.requireNonNullElse(settings.variables(), List.<String>of())) {
            String[] parts = entry.split("=", 2);
            variables.put(parts[0], parts.length > 1 ? parts[1] : "");
        }
        return variables;
    }

    /** Removes what a killed Podman has left under the user's spare ids. */
    List<String> removal(Path folder, Scratch scratch) {
        return withoutImages(scratch, "unshare", "find", folder.toString(), "-mindepth", "1", "-delete");
    }

    /** Holds the id of the process that keeps Podman's namespaces alive for its next call. */
    static Path pauseFile(Path scratch) {
        return scratch.resolve("libpod/tmp/pause.pid");
    }
}
