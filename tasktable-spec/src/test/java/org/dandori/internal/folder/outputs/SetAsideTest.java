package org.dandori.internal.folder.outputs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SetAsideTest {
    private static final Task TASK =
            Task.builder("t", new Command.Shell(":")).outputs(List.of("out")).build();

    @TempDir
    Path root;

    private SetAside begin(String attempt) throws IOException {
        SetAside aside = new SetAside(root, "out");
        aside.begin(attempt, TASK, List.of(), false);
        return aside;
    }

    private void write(String path, String text) throws IOException {
        Files.createDirectories(root.resolve(path).getParent());
        Files.writeString(root.resolve(path), text);
    }

    @Test
    void anAttemptThatDiedIsUndoneByTheNextAndCanTouchNothingAfterwards() throws IOException {
        write("out", "earlier");
        SetAside dead = begin("dead");
        write("out", "half");
        assertThat(dead.isUnproven()).isTrue();

        SetAside next = begin("next");
        assertThat(root.resolve("out")).doesNotExist();
        assertThat(root.resolve(".dandori/failed/out")).hasContent("half");
        write("out", "new half");
        assertThat(dead.inspect("dead")).isEmpty();
        dead.end("dead", false);
        assertThat(root.resolve("out")).hasContent("new half");

        assertThat(next.end("next", false).shelved()).containsExactly(".dandori/failed/out");
        assertThat(root.resolve("out")).hasContent("earlier");
        assertThat(next.isUnproven()).isFalse();
    }

    @Test
    void aFileThatNoAttemptMadeIsNeverDeleted() throws IOException {
        write("out", "by hand");
        SetAside aside = begin("1");
        write("out", "made");
        assertThat(aside.end("1", true).shelved()).containsExactly(".dandori/replaced/out");
        assertThat(root.resolve(".dandori/replaced/out")).hasContent("by hand");
    }

    @Test
    void aLinkThatAnAttemptMadeGoesWithoutWhatItPointsTo() throws IOException {
        write("data/precious", "kept");
        SetAside first = begin("1");
        Files.createSymbolicLink(Files.createDirectory(root.resolve("out")).resolve("link"), root.resolve("data"));
        first.end("1", true);
        write("out/notes", "mine");

        SetAside second = begin("2");
        assertThat(root.resolve("out").toFile().list()).containsExactly("notes");
        assertThat(second.inspect("2").orElseThrow().idle()).isTrue();
        write("out/new", "x");
        assertThat(second.inspect("2").orElseThrow().foreign()).containsExactly("out/notes");
        second.end("2", true);
        assertThat(root.resolve("data/precious")).hasContent("kept");
    }

    @Test
    void theUsersLinkToAnotherFolderStaysAndWhatWasMadeBehindItIsReplaced() throws IOException {
        Files.createSymbolicLink(root.resolve("out"), Files.createDirectory(root.resolve("scratch")));
        for (String attempt : List.of("1", "2", "3")) {
            SetAside aside = begin(attempt);
            write("scratch/part-" + attempt, "x");
            aside.end(attempt, true);
            assertThat(root.resolve("out")).isSymbolicLink();
            assertThat(root.resolve("scratch").toFile().list()).containsExactly("part-" + attempt);
        }
    }

    @Test
    void ranksShareOneJournalAndOneFailureUndoesThemAll() throws IOException {
        write("out", "earlier");
        Task ranks = TASK.toBuilder().ranks(2).build();
        SetAside aside = new SetAside(root, "out");
        aside.begin("1", ranks, List.of(), false);
        write("out", "rank 0");
        assertThat(aside.end("1", true).over()).isFalse();
        aside.begin("1", ranks, List.of(), false);
        assertThat(root.resolve("out")).hasContent("rank 0");
        aside.end("1", false);
        assertThat(root.resolve("out")).hasContent("earlier");
    }
}
