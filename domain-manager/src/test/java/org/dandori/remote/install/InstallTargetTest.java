package org.dandori.remote.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.dandori.remote.login.LocalPrograms;
import org.dandori.remote.login.Shell;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uploads, through this machine's own shell into a home with an awkward name. */
class InstallTargetTest {
    @TempDir
    Path folder;

    private Path home;
    private Shell shell;
    private final List<String> steps = new ArrayList<>();

    @BeforeEach
    void prepare() throws IOException {
        home = Files.createDirectory(folder.resolve("o'neil $HOME"));
        shell = LocalPrograms.localShell(Map.of(
                "HOME", home.toString(), "PATH", System.getenv("PATH"), "JAVA_HOME", System.getProperty("java.home")));
        Files.write(folder.resolve("a.jar"), new byte[1024]);
        Files.writeString(folder.resolve("sqlite-jdbc-3.jar"), "for managers");
        Files.writeString(Files.createDirectory(folder.resolve("classes")).resolve("A.class"), "one");
    }

    private InstallTarget.Program upload(Shell through) throws IOException {
        steps.clear();
        String classPath = folder + "/a.jar:" + folder + "/classes:" + folder + "/sqlite-jdbc-3.jar";
        try (Release release = new Release(classPath, "Main", folder)) {
            return InstallTarget.survey(through, false).upload(release, Release.Part.AGENT, steps::add);
        }
    }

    @Test
    void sendsWhatAnAgentNeedsAndOnlyWhatHasChanged() throws IOException {
        List<String> first = upload(shell).jars();
        assertThat(first).hasSize(2).allMatch(jar -> Path.of(jar).startsWith(home));
        assertThat(Path.of(first.get(0))).hasSameBinaryContentAs(folder.resolve("a.jar"));

        assertThat(upload(shell).jars()).isEqualTo(first);
        assertThat(steps).isEmpty();

        Files.writeString(folder.resolve("classes/A.class"), "two");
        assertThat(upload(shell).jars()).contains(first.get(0)).doesNotContain(first.get(1));
    }

    @Test
    void anUploadCutBetweenTwoFilesLeavesNothingBehind() {
        Shell cutting = (script, input) -> {
            ByteArrayOutputStream all = new ByteArrayOutputStream();
            input.writeTo(all);
            return shell.run(script, out -> out.write(all.toByteArray(), 0, Math.min(all.size(), 512 + 1024)));
        };
        assertThatThrownBy(() -> upload(cutting)).hasMessageContaining("cannot upload the program");
        assertThat(home.resolve(".local/share/dandori/lib")).isEmptyDirectory();
    }

    @Test
    void aMachineOfAnotherKindWithoutJavaIsToldSo() {
        Shell other = (script, input) -> new Shell.Result(0, "Welcome!\n@base /x\n@platform SunOS sun4v\n", "");
        assertThatThrownBy(() -> upload(other)).hasMessageContainingAll("no Java 17", "SunOS sun4v");
    }

    @Test
    void authorizedKeysKeepEveryOtherLine() throws IOException {
        Path keys = Files.createDirectory(home.resolve(".ssh")).resolve("authorized_keys");
        Files.writeString(keys, "mine tag-10");
        InstallTarget site = InstallTarget.survey(shell, false);
        site.authorize("tag-1", "old");
        site.authorize("tag-1", "new");
        assertThat(Files.readString(keys)).isEqualTo("mine tag-10\nnew tag-1\n");
        site.authorize("tag-1", "");
        assertThat(Files.readString(keys)).isEqualTo("mine tag-10\n");
    }
}
