package org.dandori.cli.parallel;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.cli.InProcess;
import org.dandori.cli.Result;
import org.dandori.internal.text.ShellWords;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What users of other tools type, as far as no domain is needed. */
class HabitsTest {
    @TempDir
    Path folder;

    private Result dandori(String line) {
        return InProcess.run(folder, ShellWords.split(line).toArray(String[]::new));
    }

    @Test
    void anotherToolsOptionGetsItsEquivalent() {
        Map.of(
                        "run --time=2:00:00 -- x", "use --timeout",
                        "run --mem 4G -- x", "use --memory",
                        "run -P4 -- x", "use -j",
                        "run -B t.yaml", "use --force",
                        "run --config q=1 t.yaml", "use --set",
                        "submit --joblog a -- x", "goes with 'dandori run'",
                        "run --nmae a -- x", "did you mean '--name'")
                .forEach((line, hint) ->
                        assertThat(dandori(line).exited(2).err()).contains(hint));
    }

    @Test
    void neitherAScriptNorDataIsTakenForAListOfCommands() throws IOException {
        for (String script : List.of(
                "cd out\nrm -f a\n",
                "A=1\necho $A\n",
                "for a in b; do\necho $a\ndone\n",
                "echo a \\\n b\n",
                "cat <<EOF\necho\nEOF\n")) {
            Files.writeString(folder.resolve("lines.txt"), script);
            assertThat(dandori("check lines.txt").exited(2).err())
                    .contains("only together with others", "-- bash lines.txt");
        }
        Files.writeString(folder.resolve("steps.sh"), "echo a\necho b\n");
        assertThat(dandori("check steps.sh").exited(2).err()).contains("this is a script");
        Files.writeString(folder.resolve("names.txt"), "iron\ncopper\ntest\n");
        assertThat(dandori("check names.txt").exited(2).err()).contains("not a table", ":::: names.txt");
        Files.writeString(folder.resolve("list.txt"), "# two\ncd a && echo all in\nA=1 echo b\n");
        assertThat(dandori("check --json --cpus 2 list.txt").succeeded().json().findValuesAsText("cpus"))
                .containsExactly("2", "2");
    }

    @Test
    void aSeparatorThatSplitsNothingIsRefused() {
        Map.of(
                        "check --colsep , -- x {2} ::: 'a;b'", "no column for {2}",
                        "check --header -- x {b} ::: a,b 1,2", "--colsep gives the separator",
                        "check --colsep '|' -- x ::: a", "write '[|]'",
                        "check --header -- x ::: a", "no other follows",
                        "check --env A={%} -- x ::: a", "only in the command",
                        "run --halt now,success=1 -- x ::: a", "only failures halt")
                .forEach((line, message) ->
                        assertThat(dandori(line).exited(2).err()).contains(message));
    }
}
