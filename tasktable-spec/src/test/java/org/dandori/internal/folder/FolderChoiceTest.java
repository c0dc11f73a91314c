package org.dandori.internal.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.dandori.internal.format.TableReader;
import org.dandori.internal.text.InputException;
import org.dandori.table.FolderUse;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;

class FolderChoiceTest {
    private static Task applied(String fields) {
        Task task = new TableReader(Path.of("/job"), Map.of())
                .parse("- {id: t, run: x, " + fields + "}", "t.yaml")
                .table()
                .tasks()
                .get(0);
        return FolderChoice.applied("/job", FolderChoice.kept(task, "was guessed to read there"));
    }

    @Test
    void sharedAndAnyNeedNoFieldThatAnOlderAgentLacks() {
        Task shared = applied("folder: shared");
        assertThat(shared.folder()).isEqualTo(FolderUse.AUTO);
        assertThat(shared.requires().paths()).containsExactly("folder:must run there (folder: shared)");
        Task any = applied("folder: any, outputs: [/job/out]");
        assertThat(any.folder()).isEqualTo(FolderUse.AUTO);
        assertThat(any.requires().paths()).isEmpty();
    }

    @Test
    void anyStaysWhereAPrivateFolderCouldNotWork() {
        assertThat(FolderChoice.causeOfStaying(applied("folder: any, outputs: [../out]")))
                .contains("'../out'");
    }

    @Test
    void contradictionsNameTheTask() {
        Map.of(
                        "folder: private, outputs: [/tmp/out]", "'/tmp/out'",
                        "folder: private, inputs: [../in]", "'../in'",
                        "folder: private, dir: /tmp", "runs in '/tmp'",
                        "folder: shared, repeatable: true", "repeatable")
                .forEach((fields, cause) -> assertThatThrownBy(() -> applied(fields))
                        .isInstanceOf(InputException.class)
                        .hasMessageContainingAll("task 't' has folder: ", cause));
        assertThat(applied("folder: private, inputs: [/data/ref]").requires().paths())
                .isEmpty();
    }
}
