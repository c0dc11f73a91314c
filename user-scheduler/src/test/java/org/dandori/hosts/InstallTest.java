package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipFile;
import javax.imageio.ImageIO;
import org.dandori.cli.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The three ways of docs/running-a-domain/install.md, each as far as the sample's picture. */
@Tag("system")
class InstallTest {
    private static final Path ROOT = Path.of(System.getProperty("dandori.root"));
    private static final Path JDK_25 = Path.of("/opt/dandori-jdk25");
    private static final String PICTURE = "render/out/picture-480.png";
    private static final String LOGS = "cat \"$DANDORI_HOME\"/hosts/*/*.log";

    /** Stands in for systemd, which cannot run in a namespace: starts a unit's command with its account and variables. */
    private static final String START_UNIT = """
            unit=/lib/systemd/system/dandori-%s.service
            value() { sed -n "s/^$1=//p" $unit; }
            eval "export $(value Environment | tr '\\n' ' ')"
            cd /
            eval "setsid --fork runuser -u $(value User) -- $(value ExecStart)" </dev/null >>/var/log/units.log 2>&1
            """;

    @TempDir
    Path folder;

    @Test
    void aCloneBuildsAndRunsOnJava25WithoutWarnings() throws Exception {
        Tools.requireRootAnd("git");
        Tools.require(Files.isDirectory(JDK_25), "needs " + JDK_25 + "; see .ci/setup");
        try (Lab lab = new Lab(folder)) {
            String said = script(lab, """
                    git config --global safe.directory '*'
                    git clone --quiet "file://$1" clone && cd clone
                    export JAVA_HOME=$2
                    ./dandori version
                    ./dandori run samples/render/small.yaml
                    echo 'echo from the shell' | ./dandori
                    ./dandori domain start --listen 127.0.0.1:0
                    ./dandori run --policy samples/policies/MinMin.java -- true
                    ./dandori stop
                    echo "changed: [$(git status --porcelain)]"
                    """ + LOGS, ROOT, JDK_25);
            assertThat(said)
                    .contains("on Java 25", "from the shell", "changed: []")
                    .doesNotContainIgnoringCase("warn");
            assertPicture(lab.work().resolve("clone/samples").resolve(PICTURE));
        }
    }

    @Test
    void theArchiveRunsWhereverItIsMovedAndAddsANode() throws Exception {
        Path archive = built("dandori-*.tar.gz");
        try (Network network = new Network();
                Lab lab = new Lab(folder)) {
            network.add("ws1");
            String said = script(lab, """
                    tar -xzf "$1" && mv dandori-* 'my apps'
                    PATH="$PWD/my apps/bin:$PATH"
                    cp -R 'my apps/samples/render' .
                    dandori run render/small.yaml
                    MANWIDTH=100 man --warnings dandori-node-add
                    . 'my apps/share/bash-completion/completions/dandori'
                    COMP_WORDS=(dandori node dr) COMP_CWORD=2 && _dandori dandori && echo "offered $COMPREPLY"
                    dandori node add --dedicated -F "$2" ws1
                    printf 'tasks: [{run: "echo ran on $(uname -n)", dir: /tmp, requires: {node: ws1}}]' > there.yaml
                    job=$(dandori submit there.yaml) && timeout 120 dandori wait "$job" && dandori logs "$job"
                    """ + LOGS, archive, network.sshConfig());
            // The host has no cgroups, and 'node add' says so. Any other warning is man's.
            assertThat(said.replaceAll("(?m)^warning: ws1: .*", ""))
                    .contains("--hostfile", "offered drain", "ran on ws1")
                    .doesNotContainIgnoringCase("warning");
            assertPicture(lab.work().resolve(PICTURE));
            assertApi(lab.work().resolve("my apps/api"));
            assertThat(lab.work().resolve("my apps/python"))
                    .isDirectoryContaining("glob:**/dandori-*-py3-none-any.whl");
        }
    }

    /** Java 17 archives none of our classes where their path has a space, so this has a folder of its own. */
    @Test
    void classesComeFromTheClassArchiveAlsoAfterAnUpgradeInPlace() throws Exception {
        try (Lab lab = new Lab(folder)) {
            String said = script(lab, """
                    mkdir plain && tar -C plain --strip-components=1 -xzf "$1"
                    for date in 2020-01-01 2021-01-01; do
                      touch --date=$date plain/lib plain/lib/*
                      DANDORI_JAVA_OPTIONS=-Xlog:class+load plain/bin/dandori jobs --help >"$2"
                      grep -oE '(cli.Main|picocli.CommandLine) source: [a-z]+' "$2"
                    done""", built("dandori-*.tar.gz"), folder.resolve("loaded"));
            assertThat(said.lines()).hasSize(4).allMatch(line -> line.endsWith("source: shared"));
        }
    }

    @Test
    void thePackagesServicesMakeADomainThatRunsTasksAsTheirUser() throws Exception {
        Tools.requireRootAnd("dpkg", "systemd-analyze", "runuser");
        Path deb = built("dandori_*.deb");
        try (Network network = new Network()) {
            Host host = network.add("server");
            Tools.run(
                    "cp",
                    "-a",
                    "/var/lib/dpkg",
                    deb.toString(),
                    host.file("/var/lib").toString());
            assertThat(host.run("""
                    set -e
                    mount -t tmpfs cache /var/cache
                    mkdir /run/upper /run/work
                    mount -t overlay -o lowerdir=/usr,upperdir=/run/upper,workdir=/run/work overlay /usr
                    dpkg --no-triggers --install /var/lib/dandori_*.deb >/dev/null
                    systemd-analyze verify --man=no /lib/systemd/system/dandori-*.service""")).doesNotContain("dandori");

            host.run("cp -R /usr/share/dandori/api /var/lib/api");
            assertApi(host.file("/var/lib/api"));

            host.run(START_UNIT.formatted("manager"));
            awaitLog(host, "The domain is running");
            host.run("runuser -u dandori -- env -C / dandori node invite >/etc/dandori-invite");
            host.run(START_UNIT.formatted("agent").replace("ExecStart)", "ExecStart) --dedicated"));
            host.run("runuser -u dandori -- env -C / dandori user add bob >/home/bob/invite");
            assertThat(host.runAs("bob", """
                    set -e
                    dandori login "$(cat invite)"
                    until dandori nodes | grep -qw up; do [ $((tries += 1)) -lt 200 ]; sleep 0.5; done
                    cp -R /usr/share/dandori/samples/render .
                    timeout 200 dandori run render/small.yaml
                    timeout 200 python3 -c 'import dandori, os
                    print("called by", dandori.Executor().submit(lambda: os.environ["USER"]).result())'
                    stat -c 'owner %U' render/out/picture-480.png""")).contains("called by bob").endsWith("owner bob");
            assertPicture(host.file("/home/bob/" + PICTURE));
            assertThat(host.run("cat /var/log/units.log")).doesNotContainIgnoringCase("warning");

            host.run("dpkg --no-triggers --purge dandori");
            for (String gone : List.of("/usr/share/dandori", "/etc/default/dandori", "/etc/dandori-invite")) {
                assertThat(host.file(gone)).doesNotExist();
            }
            assertThat(host.file("/var/lib/dandori/.dandori/domain.json")).exists();
        }
    }

    private static void awaitLog(Host host, String text) {
        Lab.until(() -> assertThat(host.run("touch /var/log/units.log; cat /var/log/units.log"))
                .contains(text));
    }

    private static void assertPicture(Path file) throws IOException {
        assertThat(ImageIO.read(file.toFile()).getWidth()).isEqualTo(480);
    }

    private static void assertApi(Path api) throws IOException {
        assertThat(Files.readAllLines(api.resolve("element-list")))
                .containsExactly(
                        "org.dandori.policy", "org.dandori.policy.plan", "org.dandori.table", "org.dandori.task");
        try (ZipFile sources =
                new ZipFile(api.resolve("dandori-api-sources.jar").toFile())) {
            for (String type : List.of("table/Task", "policy/Policy", "policy/plan/Schedule", "task/RunningTask")) {
                assertThat(api.resolve("org/dandori/" + type + ".html")).exists();
                assertThat(sources.getEntry("org/dandori/" + type + ".java")).isNotNull();
            }
        }
    }

    private static Path built(String pattern) throws IOException {
        try (DirectoryStream<Path> found = Files.newDirectoryStream(ROOT.resolve("user-scheduler/target"), pattern)) {
            for (Path file : found) {
                return file;
            }
        }
        Tools.require(false, "needs 'mvn package' first");
        throw new AssertionError();
    }

    /** Runs in the lab's folder as its admin, leaving this account's caches and settings alone. */
    private String script(Lab lab, String script, Path first, Path second) throws IOException {
        return Tools.run(
                "env",
                "--chdir=" + lab.work(),
                "DANDORI_HOME=" + lab.admin().home().shared(),
                "XDG_CACHE_HOME=" + folder.resolve("cache"),
                "GIT_CONFIG_GLOBAL=" + folder.resolve("gitconfig"),
                "bash",
                "-e",
                lab.write("script.sh", script).toString(),
                first.toString(),
                second.toString());
    }
}
