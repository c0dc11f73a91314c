package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The {@code dandori} script, building a copy of the checkout as on a fresh machine. */
@Tag("system")
class LauncherTest {
    static Lab lab;
    static Path checkout;
    static String firstWords;

    @BeforeAll
    static void buildByRunningThroughALink(@TempDir Path root) throws Exception {
        lab = new Lab(root);
        checkout = Files.createDirectory(root.resolve("my checkout"));
        firstWords = shell("""
                (cd "$ORIGINAL" && tar cf - dandori .mvn pom.xml */pom.xml */src/main) | tar xf - -C "$CHECKOUT"
                ln -s '../my checkout/dandori' dandori
                ./dandori version > racer 2>&1 &
                ./dandori version
                wait
                cat racer""");
    }

    @AfterAll
    static void close() throws IOException {
        lab.close();
    }

    @Test
    void racingFirstCommandsBuildOnce() throws Exception {
        assertThat(firstWords).containsOnlyOnce("Building").containsPattern("(?s)dandori \\d.*dandori \\d");
        assertThat(shell("./dandori version")).matches("dandori \\d\\S* on Java \\S+\n");
    }

    @Test
    void namesSurviveThePlainestLocaleAndTasksKeepTheSubmittersOwn() throws Exception {
        assertThat(shell("LANG=C ./dandori run -- 'touch {}; ls {}; echo \"${LC_ALL-none} $LANG\"' ::: é段"))
                .isEqualTo("é段\nnone C\n");
        assertThat(shell("LC_ALL=POSIX ./dandori run -- printenv LC_ALL")).isEqualTo("POSIX\n");
    }

    @Test
    void tasksGetTheSubmittersUmaskAndSoftLimits() throws Exception {
        assertThat(shell("""
        ./dandori run -- true
        umask 027; ulimit -S -s 4096; ulimit -S -n 900
        ./dandori run -- 'umask; ulimit -s; ulimit -n'""")).isEqualTo("0027\n4096\n900\n");
    }

    @Test
    void aBrokenSourceIsReportedAndTheRunningDomainKeepsItsJars() throws Exception {
        String said = shell("""
                ./dandori run -- true
                broken="$CHECKOUT/tasktable-spec/src/main/java/Broken.java"
                echo 'class Broken {' > "$broken"
                ./dandori jobs || echo "status $?"
                rm "$broken"
                touch "$CHECKOUT/.dandori/builds/current/stamp"
                ./dandori run -- echo still here""");
        assertThat(said).contains("Broken.java", "the build failed", "status 2").endsWith("still here\n");
    }

    private static String shell(String script) throws Exception {
        Path file = lab.write("script.sh", script);
        ProcessBuilder builder = new ProcessBuilder("bash", "-e", file.toString())
                .directory(lab.work().toFile())
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true);
        builder.environment().remove("LC_ALL");
        builder.environment().put("ORIGINAL", System.getProperty("dandori.root"));
        builder.environment().put("CHECKOUT", checkout.toString());
        builder.environment().put("DANDORI_HOME", lab.admin().home().shared().toString());
        Process process = builder.start();
        String said = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(said).isZero();
        return said;
    }
}
