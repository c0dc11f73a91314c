package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.dandori.cli.help.ManualPages;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManualPagesTest {
    @Test
    void theCommandsPageNamesEveryCommand() throws IOException {
        String page = Files.readString(Path.of(System.getProperty("dandori.root"), "docs/reference/commands.md"));

        assertThat(Commands.visible())
                .extracting(Commands.Entry::name)
                .filteredOn(name -> !page.contains("`" + name + "`") && !page.contains("`" + name + " "))
                .isEmpty();
    }

    @Test
    void everyCommandHasAPageWithItsOptionsAndExamples(@TempDir Path folder) throws IOException {
        ManualPages.main(new String[] {folder.toString(), "1.2.3"});

        assertThat(folder.toFile().list()).hasSize(Commands.visible().size() + 1);
        assertThat(Files.readString(folder.resolve("dandori.1")))
                .contains("Dandori 1.2.3", "\\fBdandori\\-node\\-add\\fR(1)")
                .doesNotContain("hook");
        assertThat(Files.readString(folder.resolve("dandori-agent.1")))
                .contains(
                        "\\fB\\-\\-join\\fR \\fIINVITE\\fR\n\\&From \\(aqdandori node invite\\(aq.\n",
                        "\\fB\\-\\-[no\\-]dedicated\\fR\n",
                        ".EX\n\\&dandori agent \\-\\-join INVITE\n");
    }
}
