package org.dandori.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.internal.format.TableReader;
import org.dandori.internal.format.value.Document;
import org.dandori.internal.text.Hours;
import org.dandori.internal.text.InputException;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Invite;
import org.dandori.planning.DomainFile;
import org.dandori.planning.WfFormat;
import org.dandori.remote.ssh.HostList;
import org.dandori.shell.Lexing;
import org.dandori.simulator.ScenarioFile;

/**
 * A Jazzer target for what users write besides tables: any input is read, or refused by an {@link InputException} that
 * is safe to print. The first character picks the reader.
 */
public final class InputFuzzer {
    static final List<String> SEEDS = List.of(
            """
            dname: lab
            nodes:
              - {name: a, count: 2, speed: 1.5, cpus: 4, memory: 8G, gpus: 1, group: x, bandwidth: 10 Mbit/s, labels: [l]}
              - {name: b, group: y, load: 0.5, arch: arm64, os: linux, bandwidth: 12MB/s}
            links: [{between: [x, y], bandwidth: 5}]
            prefetch: no
            """,
            """
            snodes: [{name: n, count: 3, group: g}]
            users: [{name: u, priority: -1, maxCpus: 2, maxMemory: 1G, maxGpus: 0}]
            jobs: [{table: t.yaml, user: u, at: 5s, count: 2, every: 1m, policy: "auto:moves=false", workError: 2, replicas: 2}]
            events: [{what: slow, nodes: ["n-[12]", g], at: 1h, for: 2m, factor: 3}, {what: fail, every: 1h, for: 5m}]
            owners: {moveAfter: 1m, resumeAfter: 30s}
            lease: 20s
            policies: [fifo, random]
            """,
            """
            w{"name": "w", "schemaVersion": "1.5", "workflow": {"specification": {
              "tasks": [{"id": "a", "name": "cut_ID01", "children": ["b"], "outputFiles": ["f"]},
                        {"id": "b", "parents": ["a"], "inputFiles": ["f"]}],
              "files": [{"id": "f", "sizeInBytes": 70}]},
              "execution": {"tasks": [{"id": "b", "runtimeInSeconds": 0, "command": {"program": "p"}},
                                      {"id": "a", "runtimeInSeconds": 2.5}]}}}
            """,
            "h# lab\na slots=2 max_slots=4\nu@b:3\n4/c\n:\n[::1] port=22 user=v\na\n",
            "lA=1 x \"$(y 'z' `w`)\" ${v:-d} a\\ b 2>&1 | z >> f && ! q; r ::: {1..3} & # c",
            "o22:00-07:00",
            "i" + new Invite(new Endpoint(List.of("host:1"), "pin"), "secret").text());

    private static final Path FOLDER = folder();

    private InputFuzzer() {}

    private static Path folder() {
        try {
            Path folder = Files.createTempDirectory("dandori-fuzz");
            for (String name : List.of("", "t.yaml", "input.yaml")) {
                folder.resolve(name).toFile().deleteOnExit();
            }
            Files.writeString(folder.resolve("t.yaml"), "- run: x");
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes the seeds into a folder. */
    public static void main(String[] arguments) throws IOException {
        for (int i = 0; i < SEEDS.size(); i++) {
            Files.writeString(Path.of(arguments[0], "seed-" + i), SEEDS.get(i));
        }
    }

    public static void fuzzerTestOneInput(byte[] data) throws IOException {
        accepts(new String(data, UTF_8));
    }

    static boolean accepts(String input) throws IOException {
        if (input.isEmpty()) {
            return false;
        }
        String text = input.substring(1);
        try {
            switch (input.charAt(0)) {
                case 'd' -> DomainFile.read(file(text));
                case 's' -> {
                    // A scenario names files, and must find none but its own.
                    if (text.matches("(?s).*(/|\\\\[xuU]).*")) {
                        return false;
                    }
                    ScenarioFile.read(file(text), new TableReader(FOLDER, Map.of()), null);
                }
                case 'w' -> WfFormat.from(Document.parse(text, "w.json"));
                case 'h' -> new HostList().addFile(file(text));
                case 'o' -> Hours.parse(text);
                case 'i' -> Invite.parse(text);
                default -> {
                    return Lexing.parse(text);
                }
            }
            return true;
        } catch (InputException refused) {
            String message = String.valueOf(refused.getMessage());
            if (message.isBlank() || message.chars().anyMatch(Character::isISOControl)) {
                throw new AssertionError("the message is empty, or holds a control character", refused);
            }
            return false;
        }
    }

    private static Path file(String text) throws IOException {
        return Files.write(FOLDER.resolve("input.yaml"), text.getBytes(UTF_8));
    }
}
