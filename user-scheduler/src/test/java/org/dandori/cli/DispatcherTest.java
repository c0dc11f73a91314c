package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.dandori.cli.output.Style;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DispatcherTest {
    @TempDir
    Path folder;

    static List<String> commands() {
        return Commands.visible().stream().map(Commands.Entry::name).toList();
    }

    @ParameterizedTest
    @MethodSource("commands")
    void everyCommandHasHelpWithAnExample(String name) {
        String help = InProcess.run(folder, (name + " --help").split(" ", -1))
                .succeeded()
                .out();
        assertThat(help).startsWith("Usage: dandori").contains("Examples:").doesNotContain("\u001b");
        assertThat(help.substring(help.indexOf("Examples:"))).contains("dandori");
    }

    @Test
    void theOverviewListsEveryCommand() {
        assertThat(InProcess.run(folder, "--help").succeeded().out()).contains(commands());
    }

    @Test
    void aMistypedCommandOrOptionGetsTheNearestName() {
        assertThat(InProcess.run(folder, "verson").exited(2).err()).contains("did you mean 'version'");
        assertThat(InProcess.run(folder, "version", "--halp").exited(2).err()).contains("did you mean '--help'");
    }

    @Test
    void tablesAlignWideCharactersAndDisarmEscapes() {
        TextTable table = new TextTable("NAME", ">CPUS", "GPUS?", "NOTE");
        table.row("段取り", 4, "", "\u001b[2J");
        table.row("b", 16, "", "");
        assertThat(table.lines(Style.PLAIN, 80))
                .containsExactly("NAME    CPUS  NOTE", "段取り     4  \\x1b[2J", "b         16");
    }
}
