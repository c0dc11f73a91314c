package org.dandori.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.dandori.remote.login.Destination;
import org.dandori.remote.login.Hop;
import org.dandori.remote.login.Logins;
import org.dandori.remote.login.SavedLogin;
import org.dandori.remote.login.Shell;
import org.dandori.remote.login.SshConfig;
import org.dandori.remote.login.SshConnection;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Logging in to real OpenSSH servers. */
@Tag("system")
class LoginTest {
    private static Network network;
    private static Host gate;
    private static Host inner;

    @TempDir
    Path folder;

    private final Deque<String> answers = new ArrayDeque<>();
    private final List<String> asked = new ArrayList<>();
    private final Logins logins = new Logins((prompt, secret) -> {
        asked.add(prompt);
        return Optional.ofNullable(answers.poll());
    });

    @BeforeAll
    static void boot() {
        network = new Network();
        gate = network.add("gate", "--sshd", "PasswordAuthentication yes");
        inner = network.add("inner", "--sshd", "AllowUsers *@" + gate.address());
    }

    @AfterAll
    static void switchOff() {
        if (network != null) {
            network.close();
        }
    }

    private SshConnection open(String host, String settings) throws IOException {
        Path config = Files.writeString(
                folder.resolve("config"),
                settings + "\nMatch all\nInclude " + network.folder() + "/ssh_config.d/*\nUser alice\n"
                        + (settings.contains("Identity") ? "" : "IdentityFile " + network.folder() + "/key\n")
                        + "IdentityAgent none\nGlobalKnownHostsFile /dev/null\nUserKnownHostsFile " + network.folder()
                        + "/known_hosts\n");
        return logins.open(new SshConfig(config.toString(), List.of(), List.of()).route(Destination.parse(host)));
    }

    private String whoAndWhere(String host, String settings) throws IOException {
        try (SshConnection connection = open(host, settings)) {
            return connection.run("echo $(id -un)@$(hostname)").orFail("").strip();
        }
    }

    @Test
    void scriptsGetTheirInputAndStayOffTheCommandLine() throws IOException {
        try (SshConnection connection = open("bob@gate", "")) {
            Shell.Result result = connection.run(
                    "secret=sesame\nwc -c; ps -e -o args; echo é >&2; exit 7", out -> out.write(new byte[3_000_000]));
            assertThat(result.exit()).isEqualTo(7);
            assertThat(result.errors()).isEqualTo("é\n");
            assertThat(result.output()).startsWith("3000000\n").contains("sshd").doesNotContain("sesame");
        }
    }

    @Test
    void goesThroughJumpHostsAndProxyCommands() throws IOException {
        assertThatThrownBy(() -> open("inner", "")).hasMessageContaining("refused the login as alice; keys tried");
        assertThat(whoAndWhere("inner", "Match originalhost inner\n ProxyJump gate,bob@gate"))
                .isEqualTo("alice@inner");
        assertThat(whoAndWhere("inner", "ProxyCommand ssh -F " + network.sshConfig() + " -W %h:%p gate"))
                .isEqualTo("alice@inner");
        assertThatThrownBy(() -> open("inner", "Host inner\n ProxyJump gate:23"))
                .hasMessageContainingAll("its jump host", "no SSH server listens");
        assertThatThrownBy(() -> open("inner:23", "Host inner\n ProxyJump gate"))
                .hasMessageContaining("cannot reach " + inner.address());
        assertThatThrownBy(() -> open("inner", "ProxyJump gate")).hasMessageContaining("circle");
    }

    @Test
    void acceptsNewKeysAllTheWay() throws IOException {
        Path known = folder.resolve("known");
        Path config = Files.writeString(
                folder.resolve("config"), "UserKnownHostsFile " + known + "\nInclude " + network.sshConfig());
        List<String> options = List.of("ProxyJump=gate", "StrictHostKeyChecking=accept-new");
        logins.open(new SshConfig(config.toString(), List.of(), options).route(Destination.parse("inner")))
                .close();
        assertThat(asked).isEmpty();
        assertThat(Files.readAllLines(known)).hasSize(2);
    }

    @Test
    void usesCertificatesOfUsersAndOfHostsOnAnyPort() throws IOException {
        Host signed = network.add(
                "signed",
                "--sshd",
                "Port 2222",
                "--sshd",
                "AuthorizedKeysFile none",
                "--sshd",
                "TrustedUserCAKeys /etc/ssh/ca.pub",
                "--sshd",
                "HostCertificate /etc/ssh/host_key-cert.pub");
        Tools.run("sh", "-ec", """
                cd "$0"
                for key in ca:ed25519 beside:ed25519 apart:rsa held:rsa; do ssh-keygen -q -N '' -f ${key%:*} -t ${key#*:} -b 2048; done
                ssh-keygen -q -s ca -I user -n alice beside.pub apart.pub held.pub
                mv apart-cert.pub elsewhere
                cp ca.pub "$1"
                ssh-keygen -q -s ca -I host -h -n "$2" "$1/host_key.pub"
                echo "@cert-authority [198.18.*]:2222 $(cat ca.pub)" >with-port
                echo "@cert-authority 198.18.* $(cat ca.pub)" >bare
                echo "@cert-authority * $(cat beside.pub)" >other
                """, folder.toString(), signed.file("/etc/ssh").toString(), signed.address());
        signed.reboot();
        String trust = "StrictHostKeyChecking yes\nUserKnownHostsFile " + folder;
        String beside = "\nIdentityFile " + folder + "/beside";

        assertThat(whoAndWhere("signed:2222", trust + "/with-port" + beside)).isEqualTo("alice@signed");
        assertThatThrownBy(() -> open("signed:2222", trust + "/other" + beside))
                .hasMessageContaining("host key is not known");
        String apart = trust + "/bare\nIdentityFile " + folder + "/apart\nCertificateFile " + folder + "/elsewhere";
        try (SshConnection connection = open("signed:2222", apart)) {
            List<Hop> route =
                    new SshConfig(folder + "/config", List.of(), List.of()).route(Destination.parse("signed:2222"));
            Files.delete(folder.resolve("bare"));
            try (SshConnection again =
                    new SavedLogin(route, connection.hostKeys()).open(folder.resolve("saved"), List.of())) {
                assertThat(again.run("hostname").output()).isEqualTo("signed\n");
            }
        }
        Path socket = folder.resolve("agent");
        Process agent = new ProcessBuilder("ssh-agent", "-D", "-a", socket.toString()).start();
        try {
            await().until(() -> Files.exists(socket));
            Tools.run("env", "SSH_AUTH_SOCK=" + socket, "ssh-add", folder + "/held");
            assertThat(whoAndWhere("signed:2222", trust + "/with-port\nIdentityAgent " + socket))
                    .isEqualTo("alice@signed");
        } finally {
            agent.destroy();
        }
    }

    @Test
    void asksBeforeTrustingANewKeyAndFilesItAsSshDoes() throws IOException {
        Path known = folder.resolve("new/known_hosts");
        String settings = "HashKnownHosts yes\nUserKnownHostsFile " + known;
        assertThatThrownBy(() -> open("gate", settings)).hasMessageContaining("--accept-new-keys");
        answers.add("no");
        assertThatThrownBy(() -> open("gate", settings)).hasMessageContaining("did not trust");
        assertThat(known).doesNotExist();

        answers.add("yes");
        assertThat(whoAndWhere("gate", settings)).isEqualTo("alice@gate");
        assertThat(asked.get(2)).contains(gate.run("ssh-keygen -lf /etc/ssh/host_key.pub | cut -d' ' -f2"));
        assertThat(whoAndWhere("gate", settings)).isEqualTo("alice@gate");
        assertThat(asked).hasSize(3);
        assertThat(Files.readAllLines(known)).singleElement().asString().startsWith("|1|");
        assertThat(Tools.run("ssh-keygen", "-f", known.toString(), "-F", gate.address()))
                .contains("ssh-ed25519");
    }

    @Test
    void refusesAChangedOrRevokedKeyWhateverTheConfigurationSays() throws IOException {
        Path known = folder.resolve("known_hosts");
        String settings = "StrictHostKeyChecking no\nUserKnownHostsFile " + known;
        Files.writeString(known, "# old\n198.18.* " + inner.run("cat /etc/ssh/host_key.pub"));
        assertThatThrownBy(() -> open("gate", settings)).hasMessageContainingAll("has changed", known + ", line 2");
        Files.writeString(known, "@revoked * " + gate.run("cat /etc/ssh/host_key.pub"));
        assertThatThrownBy(() -> open("gate", settings)).hasMessageContaining("revoked");
        assertThat(asked).isEmpty();
    }

    @Test
    void asksForAPassphraseOnceAndOnlyForAKeyThatWouldServe() throws IOException {
        Path locked = Files.copy(network.folder().resolve("key"), folder.resolve("locked"));
        Path useless = folder.resolve("useless");
        Tools.run("ssh-keygen", "-q", "-p", "-a", "1", "-N", "sesame", "-f", locked.toString());
        Tools.run("ssh-keygen", "-q", "-t", "ed25519", "-a", "1", "-N", "other", "-f", useless.toString());
        String settings = "IdentityFile " + useless + "\nIdentityFile " + locked;
        answers.addAll(List.of("wrong", "sesame"));
        assertThat(whoAndWhere("gate", settings)).isEqualTo("alice@gate");
        assertThat(whoAndWhere("bob@gate", settings)).isEqualTo("bob@gate");
        assertThat(asked).hasSize(2).allMatch(prompt -> prompt.contains(locked.toString()));
    }

    @Test
    void openingATunnelLeavesTheCallerUninterrupted() throws IOException {
        try (SshConnection connection = open("gate", "")) {
            for (int port = 20_000; port < 20_200; port++) {
                connection.listen(port, "127.0.0.1", 1);
                assertThat(Thread.interrupted()).isFalse();
            }
            assertThatThrownBy(() -> connection.listen(22, "127.0.0.1", 1)).hasMessageContaining("would not listen");
        }
    }

    @Test
    void usesTheKeysOfSshAgent() throws IOException {
        Path socket = folder.resolve("agent");
        Process agent = new ProcessBuilder("ssh-agent", "-D", "-a", socket.toString()).start();
        try {
            await().until(() -> Files.exists(socket));
            Tools.run("env", "SSH_AUTH_SOCK=" + socket, "ssh-add", network.folder() + "/key");
            assertThat(whoAndWhere("gate", "IdentityFile /dev/null\nIdentityAgent " + socket))
                    .isEqualTo("alice@gate");
        } finally {
            agent.destroy();
        }
    }

    @Test
    void asksForPasswordsOfTheLoginAndOfSudo() throws IOException {
        Tools.requireRootAnd("sudo");
        gate.run("echo bob:sesame | chpasswd; echo 'bob ALL=(ALL) ALL' >>/etc/sudoers");
        answers.addAll(List.of("sesame", "sesame"));
        try (SshConnection connection = open("bob@gate", "IdentityFile /dev/null")) {
            Shell.Result result = connection.asRoot(logins).run("id -un; cat", out -> out.write("in".getBytes(UTF_8)));
            assertThat(result.output()).isEqualTo("root\nin");
        }
    }
}
