package org.dandori.hosts;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.cli.Lab;

/**
 * Small images, made with the real tools, and a real registry for them. Each has BusyBox and bash, and the program
 * {@code edition} on its own PATH, which prints the image's edition.
 */
public final class ImageStock implements AutoCloseable {
    static final String APPTAINER = "/opt/dandori-apptainer";

    private static final String MAKE = """
            cd "$1"; edition=$2; shift 2
            mkdir -p root/bin root/opt/tool; cp /bin/busybox /bin/bash root/bin
            for name in $(busybox --list); do [ -e root/bin/$name ] || ln -s busybox root/bin/$name; done
            cp --parents $(ldd /bin/bash | grep -o '/[^ ]*') root
            printf '#!/bin/sh\\necho %s\\n' $edition >root/opt/tool/edition; chmod 755 root/opt/tool/edition
            tar -C root -c --owner 123 --group 456 . | "$@" import --quiet --change 'ENV PATH=/opt/tool:/bin' \\
                --change 'ENV FLAVOUR=image' --change 'ENTRYPOINT ["/bin/false"]' --change 'USER 123' - $edition
            """;

    private final Path folder;
    private final int port;
    private final List<Process> servers = new ArrayList<>();

    public ImageStock(Path folder, String... editions) throws IOException {
        this.folder = Files.createDirectories(folder);
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        for (String edition : editions) {
            Tools.run(Stream.concat(Stream.of("sh", "-ec", MAKE, "sh", folder.toString(), edition), podman().stream())
                    .toArray(String[]::new));
        }
    }

    private List<String> podman() {
        return List.of(
                "podman",
                "--root=" + folder.resolve("store"),
                "--runroot=" + folder.resolve("r"),
                "--tmpdir=" + folder.resolve("tmp"),
                "--storage-driver=vfs",
                "--events-backend=none");
    }

    private void podman(String... arguments) {
        Tools.run(Stream.concat(podman().stream(), Stream.of(arguments)).toArray(String[]::new));
    }

    /** @param format {@code oci-archive}, {@code docker-archive} or {@code sif} */
    public void save(String edition, String format, Path file) throws IOException {
        Files.deleteIfExists(file);
        if (format.equals("sif")) {
            Path archive = folder.resolve("for-sif.tar");
            save(edition, "oci-archive", archive);
            Tools.run(
                    "env",
                    "PATH=" + APPTAINER + "/bin:/usr/bin:/bin",
                    "apptainer",
                    "build",
                    "--disable-cache",
                    file.toString(),
                    "oci-archive:" + archive);
        } else {
            podman("save", "--quiet", "--format", format, "--output", file.toString(), "localhost/" + edition);
        }
    }

    /** Serves one registry at the same address on the loopback of this machine and of each host, and returns that. */
    String serve(Host... hosts) throws IOException {
        String address = "127.0.0.1:" + port;
        Path settings = Files.writeString(
                folder.resolve("registry.yml"),
                "{version: 0.1, storage: {filesystem: {rootdirectory: '%s'}}, http: {addr: '%s'}}"
                        .formatted(folder.resolve("registry"), address));
        List<List<String>> places = new ArrayList<>(List.of(List.of()));
        Stream.of(hosts).forEach(host -> places.add(host.enterNetwork()));
        for (List<String> place : places) {
            servers.add(new ProcessBuilder(
                            Stream.concat(place.stream(), Stream.of("docker-registry", "serve", settings.toString()))
                                    .toList())
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start());
            Lab.until(() ->
                    Tools.run(Stream.concat(place.stream(), Stream.of("bash", "-c", ": </dev/tcp/127.0.0.1/" + port))
                            .toArray(String[]::new)));
        }
        return address;
    }

    void hideFromThisMachine() {
        servers.get(0).destroyForcibly().onExit().join();
    }

    void push(String edition, String reference) {
        podman("push", "--quiet", "--tls-verify=false", "localhost/" + edition, reference);
    }

    @Override
    public void close() {
        servers.forEach(server -> server.destroyForcibly().onExit().join());
    }
}
