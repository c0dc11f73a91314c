package org.dandori.internal.folder;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.dandori.internal.protocol.files.FileEntry;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the input {@code .} stands for, beside what git would add. */
@Tag("system")
class GitIgnoreTest {
    private static final List<String> FOLDERS =
            List.of("", "src/", "src/out/", "src/a/b/", "out/", "a/", "a/b/", "a/src/");
    private static final List<String> FILES =
            List.of("x.log", "keep.log", ".env", "f1.c", "b.c", "#x", "!y", "z ", "a[1]", "build");
    private static final List<String> RULES = List.of(
            "*.log",
            "!keep.log",
            "out/",
            "/out",
            "!out/",
            "build/",
            "build",
            "a/b",
            "**/b",
            "a/**",
            "a/**/b.c",
            "src/*",
            "!src/a",
            "*",
            "!*/",
            "!*.c",
            ".*",
            "\\#x",
            "#x",
            "\\!y",
            "z\\ ",
            "z ",
            "b.c  ",
            "f[0-9].c",
            "f[!0-9].c",
            "f[[:digit:]].c",
            "a\\[1\\]",
            "a[1",
            "?.c",
            "/*.c",
            "**",
            "**/out/**",
            "*/b.c",
            "/",
            "!",
            "",
            "x.log\\",
            "**c/b.c",
            " b.c",
            "a/**/");

    @TempDir
    Path root;

    @Test
    void randomRulesLeaveOutWhatGitDoes() throws Exception {
        git(root, "init", "-q");
        for (String folder : FOLDERS) {
            Files.createDirectories(root.resolve(folder));
            for (String file : FILES) {
                Files.writeString(root.resolve(folder + file), "");
            }
        }
        Files.createDirectories(root.resolve(".git/info"));
        Random random = new Random(1);
        for (int round = 0; round < 60; round++) {
            List<String> written = new ArrayList<>();
            for (String file : List.of(".gitignore", "src/.gitignore", ".git/info/exclude")) {
                List<String> rules = random.ints(random.nextInt(5), 0, RULES.size())
                        .mapToObj(RULES::get)
                        .toList();
                Files.writeString(root.resolve(file), String.join(round % 2 == 0 ? "\n" : "\r\n", rules));
                written.add(file + " " + rules);
            }
            assertThat(project(root)).as("%s", written).containsExactlyInAnyOrderElementsOf(untracked(root));
            List<String> below = untracked(root.resolve("src"));
            if (!below.isEmpty()) {
                assertThat(project(root.resolve("src")))
                        .as("src, %s", written)
                        .containsExactlyInAnyOrderElementsOf(below);
            }
        }
    }

    @Test
    void aFolderThatItsRepositoryIgnoresIsAProjectOfItsOwn() throws Exception {
        git(root, "init", "-q");
        Files.writeString(root.resolve(".gitignore"), "*\n");
        Files.writeString(Files.createDirectory(root.resolve("work")).resolve("a"), "");
        assertThat(project(root.resolve("work"))).containsExactly("a");
    }

    private static List<String> project(Path folder) throws IOException {
        return new Folder(folder, Rights.OWN)
                .list(".").stream()
                        .filter(file -> !file.isFolder())
                        .map(FileEntry::path)
                        .toList();
    }

    private static List<String> untracked(Path folder) throws Exception {
        String names =
                git(folder, "-c", "core.excludesFile=/dev/null", "ls-files", "-z", "--others", "--exclude-standard");
        return names.isEmpty() ? List.of() : List.of(names.split("\0"));
    }

    private static String git(Path folder, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of("git"));
        command.addAll(List.of(arguments));
        Process git = new ProcessBuilder(command).directory(folder.toFile()).start();
        String printed = new String(git.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(git.waitFor()).isZero();
        return printed;
    }
}
