package org.dandori.hosts;

import java.io.IOException;
import java.nio.file.Files;

/** A host's {@code nvidia-smi}, which lists two cards, and the processes in the host's file /etc/gpu-clients. */
final class GpuStandIn {
    private static final String PROGRAM = """
            #!/bin/sh
            case $1 in
                --query-gpu=*)
                    echo '0, GPU-aaaa, NVIDIA GeForce GTX 1080 Ti, 11264, 2, 0'
                    echo '1, GPU-bbbb, NVIDIA GeForce RTX 4090, 24564, 2, 0' ;;
                --query-compute-apps=*) cat /etc/gpu-clients ;;
                -L)
                    echo 'GPU 0: NVIDIA GeForce GTX 1080 Ti (UUID: GPU-aaaa)'
                    echo 'GPU 1: NVIDIA GeForce RTX 4090 (UUID: GPU-bbbb)' ;;
            esac
            """;

    private static final String AMD_PROGRAM = """
        #!/bin/sh
        [ "$1" != --showproductname ] || echo '{"card0": {"Unique ID": "0xcccc", "GPU use (%)": "0", "Node ID": "1",
          "VRAM Total Memory (B)": "17163091968", "VRAM Total Used Memory (B)": "0", "Card Series": "Radeon RX 6800"}}'
        """;

    private GpuStandIn() {}

    /** Adds a {@code rocm-smi} with one card, after {@link #install}. */
    static void addAmd(Host host) throws IOException {
        Files.writeString(host.file("/usr/local/bin/rocm-smi"), AMD_PROGRAM);
        host.run("chmod 755 /usr/local/bin/rocm-smi");
    }

    /** Gives the host a /usr/local/bin of its own, with the program in it. */
    static void install(Host host) throws IOException {
        host.run("mount -t tmpfs -o mode=755 programs /usr/local/bin; : >/etc/gpu-clients");
        Files.writeString(host.file("/usr/local/bin/nvidia-smi"), PROGRAM);
        host.run("chmod 755 /usr/local/bin/nvidia-smi");
    }
}
