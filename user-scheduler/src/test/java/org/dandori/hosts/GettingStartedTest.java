package org.dandori.hosts;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.cli.Lab;
import org.dandori.cli.Spawned;
import org.dandori.manual.Page;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Types docs/getting-started.md into one bash, line by line as it is written, and saves the files that it says to. */
@Tag("system")
class GettingStartedTest {
    private static final Pattern SAVE = Pattern.compile("Save this as `([^`]+)`:$");

    @TempDir
    Path folder;

    private record Typed(String line, int status, String printed) {}

    @Test
    void everyCommandDoesWhatThePageSays() throws IOException {
        try (Network network = new Network();
                Lab lab = new Lab(folder)) {
            Host first = network.add("ws1");
            network.add("ws2");
            List<Typed> session = type(Page.at(Path.of("docs/getting-started.md")), lab, network);

            assertThat(session)
                    .allSatisfy(typed -> assertThat(typed.status())
                            .as(typed.toString())
                            .isEqualTo(typed.line().endsWith("# fails, with exit status 1") ? 1 : 0))
                    // The hosts have no cgroups, and 'node add' says so.
                    .noneMatch(typed ->
                            typed.printed().replaceAll("warning: ws\\d.*", "").contains("warning"));
            assertThat(printed(session, "dandori run -- hostname")).containsExactly(Tools.run("hostname"));
            assertThat(printed(session, "dandori check").get(0)).contains("count-20000", "4 tasks");
            assertThat(printed(session, "cat total.txt")).containsExactly("130002");
            assertThat(printed(session, "dandori run count.yaml"))
                    .satisfiesExactly(
                            once -> assertThat(once).contains("4 done").doesNotContain("reused"),
                            again -> assertThat(again).contains("4 reused"));
            assertThat(printed(session, "dandori logs -f").get(0)).containsSubsequence("step 1", "step 5");
            assertThat(printed(session, "dandori status $job/words").get(0)).contains("failed", "wc -w notes.txt");
            assertThat(printed(session, "dandori why").get(0)).contains("exit status 1");
            assertThat(printed(session, "dandori logs $job"))
                    .satisfiesExactly(
                            failed -> assertThat(failed).contains("No such file"),
                            mended -> assertThat(mended).isEqualTo("3 notes.txt"));
            assertThat(printed(session, "dandori nodes").get(0)).containsPattern("(?s)ws1 +up.*ws2 +up");
            assertThat(printed(session, "dandori run --requires").get(0)).endsWith("ws1");

            Path home = lab.admin().home().shared();
            assertThat(home.resolve("try-dandori").toFile().list())
                    .contains("1.log.gz", "5.log.gz")
                    .anyMatch(name -> name.endsWith(".html"));
            assertThat(first.file("/home/alice/.local/share/dandori")).doesNotExist();
            assertThat(lab.admin().background()).isEmpty();
        }
    }

    private static List<String> printed(List<Typed> session, String start) {
        return session.stream()
                .filter(typed -> typed.line().startsWith(start))
                .map(Typed::printed)
                .toList();
    }

    private List<Typed> type(Page page, Lab lab, Network network) throws IOException {
        Path results = Files.createDirectory(folder.resolve("results"));
        List<String> lines = new ArrayList<>();
        StringBuilder script = new StringBuilder("exec </dev/null\n");
        for (Page.Block block : page.blocks()) {
            Matcher save = SAVE.matcher(block.introduction());
            if (save.find()) {
                script.append("cat >%s <<'END OF FILE'\n%sEND OF FILE\n".formatted(save.group(1), block.code()));
                continue;
            }
            assertThat(block.language()).as(block.code()).isEqualTo("sh");
            for (String line : block.code().lines().toList()) {
                if (line.startsWith("dandori node add")) {
                    // The hosts share this machine's CPUs, so they would take the test for their owner.
                    script.append("dandori node set --everywhere --max-load 0 --activity no || exit\n");
                }
                Path result = results.resolve(Integer.toString(lines.size()));
                script.append("{ %s\n} >%2$s 2>&1; echo $? >%2$s.status\n".formatted(line, result));
                lines.add(line);
            }
        }
        runInClone(script.toString(), lab, network);

        List<Typed> session = new ArrayList<>();
        for (int i = 0; i < lines.size(); i++) {
            session.add(new Typed(
                    lines.get(i),
                    Integer.parseInt(
                            Files.readString(results.resolve(i + ".status")).strip()),
                    Files.readString(results.resolve(Integer.toString(i))).strip()));
        }
        return session;
    }

    /** The clone's launcher is a stand-in that needs no build; {@link InstallTest} tries the real one. */
    private void runInClone(String script, Lab lab, Network network) throws IOException {
        program(lab.work().resolve("dandori"), Spawned.dandori());
        // OpenSSH ignores $HOME, so this gives it the configuration that a user would have in ~/.ssh.
        Path programs = Files.createDirectory(folder.resolve("bin"));
        program(
                programs.resolve("ssh"),
                List.of("/usr/bin/ssh", "-F", network.sshConfig().toString()));

        List<String> command = new ArrayList<>(List.of("env", "-i", "--chdir=" + lab.work()));
        lab.admin()
                .with("PATH", programs + ":" + System.getenv("PATH"))
                .environment()
                .forEach((name, value) -> command.add(name + "=" + value));
        command.addAll(
                List.of("timeout", "300", "bash", lab.write("typed.sh", script).toString()));
        Tools.run(command.toArray(String[]::new));
    }

    private static void program(Path file, List<String> words) throws IOException {
        Files.writeString(file, words.stream().collect(joining("' '", "#!/bin/sh\nexec '", "' \"$@\"\n")));
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
}
