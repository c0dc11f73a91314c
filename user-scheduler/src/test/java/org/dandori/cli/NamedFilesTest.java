package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With a real Python, and a real virtual environment. */
@Tag("system")
class NamedFilesTest {
    private static final String TABLE = """
            - {id: staged, run: timeout 60 python3 main.py a.txt > staged, outputs: [staged], folder: private}
            - {id: within, setup: . .venv/bin/activate, run: python -c 'import p; print(p.V)' > within, outputs: [within]}
            - {id: both, run: cat staged within > both, outputs: [both], folder: private}
            """;

    @Test
    void whatIsNamedIsStagedAndAChangeToItIsSeen(@TempDir Path root) throws IOException {
        try (Lab lab = new Lab(root)) {
            lab.write("a.txt", "a");
            lab.write("main.py", "import sys\nfrom pkg import deep\nprint(open(sys.argv[1]).read(), deep.X)\n");
            lab.write("pkg/deep.py", "X = 1\n");
            String make = "python3 -m venv --without-pip .venv; cd .venv/lib/*/site-packages; echo V = %d > p.py";
            lab.admin().run("run", "--", make.formatted(1)).succeeded();
            lab.admin().pipe(TABLE, "run", "-").succeeded();
            assertThat(lab.read("both")).isEqualTo("a 1\n1\n");
            assertThat(lab.admin().pipe(TABLE, "run", "-").succeeded().err()).contains("3 reused");

            lab.write("pkg/deep.py", "X = 22\n");
            lab.admin().run("run", "--", make.formatted(333)).succeeded();
            lab.admin().pipe(TABLE, "run", "-").succeeded();
            assertThat(lab.read("both")).isEqualTo("a 22\n333\n");

            lab.write("a.txt", "b");
            lab.admin().pipe(TABLE, "run", "-", "--only", "both").succeeded();
            assertThat(lab.read("both")).isEqualTo("b 22\n333\n");
        }
    }
}
