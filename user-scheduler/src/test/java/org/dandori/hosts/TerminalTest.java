package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.cli.Spawned;
import org.dandori.cli.Window;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Terminals and ports on a node that is behind an SSH tunnel, shares no folder, and runs tasks under users' accounts. */
@Tag("system")
class TerminalTest {
    private static final String JUPYTER = "/opt/dandori-jupyter";

    @TempDir
    static Path root;

    private static Network network;
    private static Lab lab;
    private static Account user;
    private static Spawned manager;
    private static Host node;
    private static Window window;

    @BeforeAll
    static void start() throws IOException {
        Tools.requireRootAnd("sudo", "cron", "tmux", "less", JUPYTER + "/bin/jupyter");
        network = new Network();
        lab = new Lab(root);
        user = lab.admin();
        manager = lab.startManager();
        node = network.add("far", "--cron", "--share", JUPYTER);
        String config = network.sshConfig().toString();
        Result added = user.run(
                        "node",
                        "add",
                        "--json",
                        "--dedicated",
                        "--cpus",
                        "4",
                        "--sudo",
                        "--accept",
                        "accounts",
                        "-F",
                        config,
                        "far")
                .succeeded();
        assertThat(added.json().findValuesAsText("tunnel")).containsExactly("true");
        String name = user.run("users", "--json")
                .succeeded()
                .json()
                .get(0)
                .get("name")
                .asText();
        user.run("user", "set", name, "--account", "bob").succeeded();
        window = new Window(lab);
    }

    @AfterAll
    static void stop() throws IOException {
        if (network != null) {
            try (Network hosts = network) {
                lab.close();
            }
        }
    }

    @AfterEach
    void closeWindows() throws IOException {
        window.tmux("kill-server");
    }

    private static void see(String text) {
        Lab.until(() -> assertThat(window.screen()).contains(text));
    }

    private static void enter(String line, String answer) throws IOException {
        window.type(line, "Enter");
        see(answer);
    }

    @Test
    void aTerminalOutlivesItsWindowAFreezeAndTheManager() throws Exception {
        window.start("bash --norc");
        enter("dandori run --tty --outputs made -- bash --norc", "has a terminal on far");
        String job = user.run("jobs", "--json").json().get(0).get("id").asText();
        enter("echo $(id -un) $(stat -c %U $(tty)) $(stty size) $(uname -n) | tee made", "bob bob 50 120 far");
        enter("trap 'stty size' WINCH; echo trap$?", "trap0");
        window.tmux("resize-window", "-x", "110", "-y", "40");
        see("40 110");
        enter("trap - WINCH; sh -c 'echo asleep$?; exec sleep 600'", "asleep0");
        window.type("C-c");
        enter("echo status$?", "status130");

        assertThat(lab.addUser("other", "--admin").run("attach", job).exited(3).err())
                .contains("only the user of job");

        user.run("suspend", job).succeeded();
        see("is frozen");
        window.type("count=1", "Enter");
        user.run("resume", job).succeeded();
        see("goes on");

        manager.kill();
        see("Lost the manager");
        window.type("echo count$((++count))", "Enter");
        manager = lab.startManager();
        see("count2");

        enter("seq -f line%g 500 | less", "line39");
        window.tmux("kill-server");
        window.start("bash --norc");
        enter("dandori attach; echo left$?", "line49");
        window.type("C-]", "d");
        see("left148");
        assertThat(window.screen()).doesNotContain("line49");

        enter("dandori attach " + job + "; echo ended$?", "line49");
        window.type("q");
        Lab.until(() -> assertThat(window.screen()).doesNotContain("line49"));
        enter("exit $((count + 5))", "ended7");
        assertThat(user.status(job).findValue("attemptCount").asInt()).isEqualTo(1);
        assertThat(user.run("logs", job).out()).contains("bob bob 50 120 far");
    }

    @Test
    void withoutAWindowNothingIsLostAndTheStatusIsTheTasksOwn() throws Exception {
        String numbers =
                IntStream.rangeClosed(1, 200_000).mapToObj(n -> n + "\r\n").collect(Collectors.joining());
        assertThat(user.run("run", "--tty", "--", "seq", "200000").succeeded().out())
                .isEqualTo(numbers);
        user.pipe("a\nb", "run", "--tty", "--outputs", "typed", "--", "cat >typed")
                .succeeded();
        assertThat(lab.read("typed")).isEqualTo("a\nb\n");
        user.pipe("c\n", "run", "--tty", "--outputs", "typed", "--", "cat >typed")
                .succeeded();
        assertThat(lab.read("typed")).isEqualTo("c\n");
        String longLines = "é".repeat(50_000) + "\n" + "x".repeat(4090) + "\n" + "y\n".repeat(3000) + "z".repeat(6000);
        user.pipe(longLines, "run", "--tty", "--outputs", "typed", "--", "cat >typed")
                .succeeded();
        assertThat(lab.read("typed")).isEqualTo(longLines + "\n");
        // The program lets a line's worth arrive before it turns line editing off.
        String late = "sleep 1; stty raw; head -c 10001 >typed";
        user.pipe("x".repeat(10_000) + "\n", "run", "--tty", "--outputs", "typed", "--", late)
                .succeeded();
        assertThat(lab.read("typed")).isEqualTo("x".repeat(10_000) + "\n");
        assertThat(user.run("run", "--tty", "--", "kill -KILL $$").exited(137).err())
                .contains("SIGKILL");
        assertThat(user.run("run", "--tty", "--retries", "1", "--", "true")
                        .exited(2)
                        .err())
                .contains("never starts a second time");
    }

    @Test
    void jupyterIsReachedByItsOwnerAlone() throws Exception {
        int port;
        int foreign;
        try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
                ServerSocket another = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
            foreign = another.getLocalPort();
        }
        node.runAs(
                "alice",
                "setsid %s/bin/python -m http.server -b 127.0.0.1 %d >/dev/null 2>&1 &".formatted(JUPYTER, foreign));
        Lab.until(() -> assertThat(node.run("ss -ltn")).contains(":" + foreign));
        String server = "PATH=%1$s/bin:$PATH exec jupyter server --port %2$d --IdentityProvider.token=secret"
                .formatted(JUPYTER, port);
        Spawned run = user.spawn("run", "--tty", "--port", "" + port, "--port", "" + foreign, "--", server);
        run.awaitErr("Port " + port + " on far is http://localhost:" + port + " here");
        Lab.until(() -> assertThat(run.out()).contains("is running at"));

        HttpClient browser = HttpClient.newBuilder()
                .proxy(HttpClient.Builder.NO_PROXY)
                .version(HttpClient.Version.HTTP_1_1)
                .build();
        String kernels = "://localhost:" + port + "/api/kernels";
        HttpRequest create = HttpRequest.newBuilder(URI.create("http" + kernels + "?token=secret"))
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        String kernel = new ObjectMapper()
                .readTree(browser.send(create, HttpResponse.BodyHandlers.ofString())
                        .body())
                .get("id")
                .asText();
        Queue<String> heard = new ConcurrentLinkedQueue<>();
        WebSocket.Listener listener = new WebSocket.Listener() {
            @Override
            public CompletionStage<?> onText(WebSocket socket, CharSequence text, boolean last) {
                heard.add(text.toString());
                return WebSocket.Listener.super.onText(socket, text, last);
            }
        };
        browser.newWebSocketBuilder()
                .buildAsync(URI.create("ws" + kernels + "/" + kernel + "/channels?token=secret"), listener)
                .join()
                .sendText("""
                        {"channel": "shell", "parent_header": {}, "metadata": {},
                         "header": {"msg_id": "1", "msg_type": "execute_request", "session": "s", "version": "5.3"},
                         "content": {"code": "import os; print(os.uname().nodename, 6 * 7)", "silent": false}}""", true)
                .join();
        Lab.until(() -> assertThat(String.join("", heard)).contains("far 42"));

        assertThat(answerTo("root", port)).contains("200 OK");
        assertThat(answerTo("nobody", port)).doesNotContain("HTTP");
        run.awaitErr("Another account");

        run.awaitErr("is http://localhost:" + foreign + " here");
        assertThat(answerTo("root", foreign)).doesNotContain("HTTP");
        run.awaitErr("another program has that port");

        run.signal("TERM");
        run.finish().exited(143);
        Lab.until(() -> assertThat(node.run("ps -u bob -o comm=; true")).isEmpty());
    }

    private static String answerTo(String account, int port) {
        String ask =
                "trap '' PIPE; exec 3<>/dev/tcp/127.0.0.1/%d; printf 'GET /api HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3; true";
        return Tools.run("setpriv", "--reuid", account, "bash", "-c", ask.formatted(port));
    }
}
