package org.dandori.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The input {@code .} in a sweep, whose tasks' outputs lie in that very folder. */
@Tag("system")
class ProjectInputTest {
    private static final String TABLE = """
            params: {where: private}
            defaults: {inputs: [.], folder: "{where}"}
            tasks:
              - {id: build, run: "cat src/a.c > build/tool", outputs: [build/tool]}
              - id: see-{n}
                each: {n: [1, 2]}
                after: [build]
                run: "find . -type f ! -path './.dandori*' ! -path './seen/*' | sort > seen/{n}"
                outputs: ["seen/{n}"]
              - {id: named, run: "cat data/small > copy", outputs: [copy]}
            """;

    @Test
    void theProjectTravelsWithoutWhatIsIgnoredOrMade(@TempDir Path root) throws IOException {
        try (Lab lab = new Lab(root)) {
            lab.write("t.yaml", TABLE);
            lab.write(".gitignore", "data/\nbuild/\n*.log\n");
            for (String file : List.of("src/a.c", "src/b.c", "src/x.log", "data/small", "data/large", ".git/HEAD")) {
                lab.write(file, file);
            }
            assertThat(ran(lab, "private")).hasSize(4);
            assertThat(lab.read("seen/2")).isEqualTo("./.gitignore\n./build/tool\n./src/a.c\n./src/b.c\n./t.yaml\n");
            assertThat(lab.read("copy")).isEqualTo("data/small");
            for (String where : List.of("private", "shared")) {
                lab.write("src/b.c", where);
                assertThat(ran(lab, where)).hasSize(4);
                lab.write("data/large", where);
                lab.write(".git/HEAD", where);
                assertThat(ran(lab, where)).isEmpty();
                lab.write("data/small", where);
                assertThat(ran(lab, where)).containsExactly("named");
                assertThat(lab.read("copy")).isEqualTo(where);
            }
        }
    }

    private static List<String> ran(Lab lab, String where) {
        List<String> ids = new ArrayList<>();
        lab.admin()
                .run("run", "--json", "--set", "where=" + where, "t.yaml")
                .succeeded()
                .json()
                .get("tasks")
                .forEach(task -> {
                    if (!task.get("reused").asBoolean()) {
                        ids.add(task.get("id").asText());
                    }
                });
        return ids;
    }
}
