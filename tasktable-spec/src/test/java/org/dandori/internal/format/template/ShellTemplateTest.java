package org.dandori.internal.format.template;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.dandori.internal.format.Tables;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;

/** Asks real shells what they make of the filled commands. */
class ShellTemplateTest {
    /** Each prints the value between angle brackets. */
    private static final List<String> PLACES = List.of(
            "printf '<%s>' {s}",
            "printf '<%s>' '{s}'",
            "printf '<%s>' \"{s}\"",
            "printf %s \"<$UNSET{s}>\"",
            "printf '<%s>' $UNSET{s}",
            "printf '<%s>' {s}>&1",
            "printf %s \"$(printf '<%s>' {s})\"",
            "printf %s \"$( (printf '<%s>' \"{s}\"); : ')' )\"",
            "v=`printf '<%s>' {s} `; printf %s \"$v\"",
            ": \\' \"'\" $((1 << 2)) ${UNSET:-\"}\"} # it's {s}\nprintf '<%s>' {s}",
            "cat >/dev/null <<'E'\nit's\nE\nprintf '<%s>' {s}");

    private static String fill(String command, String value, String shell) {
        return ShellTemplate.of(command, Set.of("s"), shell).fill(name -> value);
    }

    private static void prints(String command, String value, String expected) throws IOException, InterruptedException {
        for (String shell : List.of("/bin/sh", "/bin/bash")) {
            if (Files.exists(Path.of(shell))) {
                Task task = Task.builder("t", new Command.Shell(fill(command, value, shell)))
                        .shell(shell)
                        .build();
                assertThat(Tables.run(task, Path.of("/"), 0))
                        .as("%s", task.run())
                        .isEqualTo(expected);
            }
        }
    }

    @Property(seed = "7", tries = 60)
    void aValueIsOneWordWhereverItStands(
            @ForAll
                    @StringLength(max = 12)
                    @Chars({'q', '1', ' ', '\n', '\'', '"', '\\', '$', '`', '(', ')', '*', ';', '#', '{', '}', '~', '!'
                    })
                    String value)
            throws IOException, InterruptedException {
        prints(String.join("\n", PLACES), value, ("<" + value + ">").repeat(PLACES.size()));
    }

    @Test
    void hereDocuments() throws IOException, InterruptedException {
        String value = "$(echo no) `echo no` 'a' \"b\" \\";
        prints("cat <<E; cat <<-'F'\n<$UNSET{s}>\nE\n\t<{s}>\n\tF\n", value, ("<" + value + ">\n").repeat(2));
        prints("cat <<EOF\n{s}\nEOF", "O", "O\n");
    }

    @Test
    void whereNoQuotingIsSafeOnlyPlainValuesPass() throws IOException, InterruptedException {
        prints("echo $(( {s} + 1 )) ${UNSET:-{s}}", "41", "42 41\n");
        for (String command : List.of(
                "echo $(( {s} ))",
                "echo ${X:-{s}}",
                "echo $'{s}'",
                "echo \"`echo {s}`\"",
                "echo \"$(case a in a) echo {s};; esac)\"")) {
            assertThatThrownBy(() -> fill(command, "a; b", "/bin/sh")).hasMessageContaining("cannot be kept as text");
        }
        for (String value : List.of("E", "a\nE")) {
            assertThatThrownBy(() -> fill("cat <<'E'\n{s}\nE", value, "sh")).hasMessageContaining("here-document");
        }
        assertThatThrownBy(() -> fill("print('{s}')", "it's", "python3")).hasMessageContaining("python3");
    }
}
