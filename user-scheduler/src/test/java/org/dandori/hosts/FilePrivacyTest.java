package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.wire.Client;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who can read a job's files on their way through the manager and the nodes. */
@Tag("system")
class FilePrivacyTest {
    @TempDir
    static Path root;

    private static Islands islands;
    private static Lab lab;

    @BeforeAll
    static void start() throws IOException {
        islands = new Islands(root);
        lab = islands.lab;
        lab.write("data.txt", "real\n");
    }

    @AfterAll
    static void stop() throws IOException {
        if (islands != null) {
            islands.close();
        }
    }

    @Test
    void anotherUserGetsNothingOfAJobsFiles() throws IOException {
        islands.join(islands.host("a"), Map.of());
        lab.awaitNodes("a");
        String job = islands.run(
                        "- {run: echo secret > secret.txt, outputs: [secret.txt], requires: {node: a}}", "--json")
                .succeeded()
                .json()
                .get("id")
                .asText();
        Account other = lab.addUser("other", "--admin");
        assertThat(other.run("fetch", job, "--into", root.resolve("loot").toString())
                        .status())
                .isNotZero();
        FileEntry secret =
                new FileEntry("secret.txt", Digests.of("secret\n"), 7, 0644, List.of("a", FileEntry.MANAGER));
        try (Client client = Client.connect(other.home().domain().orElseThrow().from(other.home()))) {
            assertThatThrownBy(() -> client.call(new FileRequest.GetContents(job, List.of(secret))))
                    .hasMessageContaining("not yours");
            List<FileRequest.Content> guess = List.of(FileRequest.Content.of(secret));
            assertThat(client.call(new FileRequest.Lacking("", "", guess)).contents())
                    .isEqualTo(guess);
        }
    }

    @Test
    void anAgentRunByRootOpensFilesAsTheTasksAccount() throws IOException {
        Host service = islands.host("service");
        service.run("echo classified > /opt/roots && chmod 600 /opt/roots");
        islands.join(service, Map.of(), "--accept", "accounts");
        lab.awaitNodes("service");
        Account alice = lab.addUser("alice", "--account", "alice");
        alice.pipe("""
                - run: stat -c '%U %a' . data.txt > owners; ! ls $PWD/.. && ! ls $PWD/../../cache
                  inputs: [data.txt]
                  outputs: [owners]
                  folder: any
                """, "run", "-").succeeded();
        assertThat(lab.read("owners")).isEqualTo("alice 700\nalice 644\n");
        Result result = alice.pipe("""
                files: {/opt/roots: {on: [service]}}
                tasks:
                - {run: ln -s /opt/roots linked, outputs: [linked]}
                - {run: touch summed, inputs: [/opt/roots], outputs: [summed]}
                """, "run", "-", "--json").exited(1);
        assertThat(result.json().get("tasks").findValuesAsText("state")).containsOnly("failed");
        assertThat(result.err()).contains("/opt/roots: permission denied");
    }
}
