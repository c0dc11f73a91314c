package org.dandori.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.internal.format.Tables.yaml;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.dandori.internal.format.sweep.Sweep;
import org.dandori.internal.shell.BashSyntax;
import org.dandori.internal.shell.Outline;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShellChoiceTest {
    @TempDir
    Path folder;

    private static Task typed(String text) {
        return new Sweep(Path.of("/no/such/folder"), Map.of())
                .build(List.of(text))
                .table()
                .tasks()
                .get(0);
    }

    @Test
    void textThatOnlyBashReadsGoesToBash() {
        for (String text : """
                ./work &> log
                ./work &>>log
                ./work >& log
                a |& b
                if [[ -e a ]]; then b; fi
                for i in {1..3}; do a; done
                cp a.{x,y}
                cd a && source env.sh
                diff <(a) b
                a | tee >(b)
                wc <<< word
                x=(a b)
                x+=a
                ((x > 1)) && a
                for ((i = 0; i < 3; i++)); do a; done
                echo $((2 ** 3))
                echo "${x/a/b}"
                echo ${x:0:2}
                echo "${x:-${y^^}}"
                echo "${#x[@]}"
                sort -t $'\\t'
                echo "$(cat <(a))"
                echo `echo $RANDOM`
                echo -e 'a\\tb'
                [ a == b ]
                set -euo pipefail; a
                function f { a; }
                f() { declare x; }
                case a in b) c;; d) pushd e;; esac
                while read -r -a x; do a; done
                time ./work
                conda activate x
                cat <<END⏎${x//a}⏎END
                x=$(cat <<'END'⏎it's⏎END⏎)⏎source a
                cat <<'END'⏎it's⏎END⏎source a""".split("\n", -1)) {
            assertThat(typed(text.replace('⏎', '\n')).shell()).as(text).isEqualTo("/bin/bash");
        }
    }

    @Test
    void otherTextStaysWithTheDefaultShell() {
        for (String text : """
                ./work > log 2>&1 &
                echo a >&2; exec 3>&-
                echo '&> [[ {1..3}' "<(a) {a,b}" \\{a,b}
                echo source # [[ a &> b
                awk '{print $1,$2}' a
                find . -exec rm {} +
                echo {"a":1,"b":2}
                echo ${x:-a} ${x%.*} ${x##*/} ${#x} $# $$ $((1 + 2))
                grep "a$" b | tr [[:upper:]] x
                case $1 in source|let) a;; esac
                ((a) | (b))
                . ./env.sh
                time -v ./work
                echo a -e
                cat <<'END'⏎[[ ${x//a} ]]⏎END
                cat <<END⏎source a &> b⏎END
                echo 'never closed""".split("\n", -1)) {
            assertThat(typed(text.replace('⏎', '\n')).shell()).as(text).isEqualTo("/bin/sh");
        }
    }

    @Test
    void aGivenShellStaysAlsoWhenTheTableIsWrittenOut() {
        TaskTable table = Tables.READER.parse("""
                - {run: a &> b, shell: /bin/sh}
                - {run: [a], setup: source b}
                - {run: "echo {v}", each: {v: ["&> {1..3}"]}}
                - {run: a, strict: true}
                - {run: a, strict: true, shell: /bin/zsh}
                """, "t.yaml").table();

        assertThat(table.tasks())
                .extracting(Task::shell)
                .containsExactly("/bin/sh", "/bin/bash", "/bin/sh", "/bin/bash", "/bin/zsh");
        assertThat(yaml(Tables.json(table))).isEqualTo(Tables.withoutValues(table.tasks()));
        Tables.refused("t.yaml", "- {run: print(1), shell: python3, strict: true}", "'strict'", "python3");
    }

    @Test
    void aScriptThatTheShellItselfReadsCounts() throws IOException {
        Files.writeString(folder.resolve("bare"), "work &> log\n");
        Files.writeString(folder.resolve("headed"), "#!/bin/bash\nwork &> log\n");
        List<Task> tasks = new TableReader(folder, Map.of())
                .parse("[{run: [./bare, a]}, {run: ./headed}, {run: a, setup: . ./headed}]", "t.yaml")
                .table()
                .tasks();

        assertThat(tasks).extracting(Task::shell).containsExactly("/bin/bash", "/bin/sh", "/bin/bash");
        assertThat(tasks.get(0).run()).isEqualTo(new Command.Shell("./bare a"));
    }

    @Test
    void exportedFunctionsGoWithTheTasksThatCallThem() throws IOException {
        Map<String, String> functions = Map.of("BASH_FUNC_work%%", "() { step $1\n}", "BASH_FUNC_step%%", "() { :\n}");
        Files.writeString(folder.resolve("job.sh"), "#!/bin/bash\nstep 1\n");
        List<Task> tasks =
                new TableReader(folder, functions).parse("""
                - run: [work, a b]
                - run: ./job.sh > log
                - run: ./work
                """, "t.yaml").table().tasks();

        assertThat(tasks).extracting(Task::shell).containsExactly("/bin/bash", "/bin/bash", "/bin/sh");
        assertThat(tasks.get(0).run()).isEqualTo(new Command.Shell("work 'a b'"));
        assertThat(tasks.get(0).env()).isEqualTo(functions);
        assertThat(tasks.get(1).env()).containsOnlyKeys("BASH_FUNC_step%%");
    }

    @Test
    void malformedTextIsLeftForTheShellToReport() {
        List<String> parts = List.of(
                "$(",
                "${",
                "$((",
                "((",
                "(",
                ")",
                "`",
                "'",
                "\"",
                "$'",
                "\\",
                "<<",
                "<(",
                ";;",
                "\n",
                " ",
                "case a in ",
                "a",
                "=",
                "{",
                "}",
                "#",
                ">&");
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            String text = random.ints(8, 0, parts.size()).mapToObj(parts::get).collect(Collectors.joining());
            assertThat(BashSyntax.isIn(Outline.of("source a\n" + text)))
                    .as(text)
                    .isTrue();
        }
        assertThat(BashSyntax.isIn(Outline.of("$(".repeat(50_000)))).isFalse();
    }
}
