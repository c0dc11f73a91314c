package org.dandori.browser;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.cli.Lab;
import org.jspecify.annotations.Nullable;

/** A WebDriver session with a headless browser. Chromium has the light scheme and Firefox the dark one. */
final class Driver implements AutoCloseable {
    /** What {@code .ci/setup/dashboard.sh} installs. */
    static final Path TOOLS = Path.of("/opt/dandori-web");

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern STARTED = Pattern.compile("(?:successfully on port |Listening on 127.0.0.1:)(\\d+)");

    /** Faults of the pages' scripts. */
    final List<String> errors = new CopyOnWriteArrayList<>();

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final BlockingQueue<JsonNode> answers = new LinkedBlockingQueue<>();
    private final Process process;
    private final WebSocket socket;
    private String address;

    enum Kind {
        CHROMIUM,
        FIREFOX
    }

    Driver(Kind kind, Path folder) throws IOException, InterruptedException {
        Files.createDirectories(folder.resolve("Downloads"));
        Path log = folder.resolve("driver.log");
        List<String> command = kind == Kind.CHROMIUM
                ? List.of("chromedriver", "--port=0")
                : List.of(
                        TOOLS.resolve("firefox/bin/geckodriver").toString(),
                        "--port=0",
                        "--websocket-port=0",
                        "--profile-root=" + folder);
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().put("HOME", folder.toString());
        process = builder.start();
        Lab.until(() -> assertThat(Files.readString(log)).containsPattern(STARTED));
        Matcher port = STARTED.matcher(Files.readString(log));
        assertThat(port.find()).isTrue();
        address = "http://127.0.0.1:" + port.group(1) + "/session";

        Map<String, Object> wanted = kind == Kind.CHROMIUM ? chromium(folder) : firefox(folder);
        JsonNode session = post("", Map.of("capabilities", Map.of("alwaysMatch", wanted)));
        address += "/" + session.get("sessionId").asText();
        URI events = URI.create(session.at("/capabilities/webSocketUrl").asText());
        socket = http.newWebSocketBuilder().buildAsync(events, new Listener()).join();
        command("session.subscribe", Map.of("events", List.of("log.entryAdded")));
    }

    private static Map<String, Object> chromium(Path folder) {
        List<String> flags = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--hide-scrollbars",
                "--user-data-dir=" + folder.resolve("profile")));
        if (System.getProperty("user.name").equals("root")) {
            flags.add("--no-sandbox");
        }

        return Map.of("webSocketUrl", true, "goog:chromeOptions", Map.of("args", flags));
    }

    private static Map<String, Object> firefox(Path folder) {
        Map<String, Object> preferences = Map.of(
                "network.dns.disabled",
                true,
                "layout.css.prefers-color-scheme.content-override",
                0,
                "browser.download.folderList",
                2,
                "browser.download.dir",
                folder.resolve("Downloads").toString(),
                "browser.download.alwaysOpenPanel",
                false);
        return Map.of(
                "webSocketUrl", true, "moz:firefoxOptions", Map.of("args", List.of("-headless"), "prefs", preferences));
    }

    JsonNode get(String path) {
        return send(HttpRequest.newBuilder(URI.create(address + path)));
    }

    JsonNode delete(String path) {
        return send(HttpRequest.newBuilder(URI.create(address + path)).DELETE());
    }

    JsonNode post(String path, Object body) {
        return send(HttpRequest.newBuilder(URI.create(address + path))
                .POST(HttpRequest.BodyPublishers.ofString(JSON.valueToTree(body).toString())));
    }

    /** For what only WebDriver's two-way protocol can do. */
    void command(String method, Map<String, Object> parameters) {
        socket.sendText(
                        JSON.valueToTree(Map.of("id", 1, "method", method, "params", parameters))
                                .toString(),
                        true)
                .join();
        Lab.until(() -> assertThat(answers).isNotEmpty());
        JsonNode answer = answers.remove();
        assertThat(answer.get("type").asText()).as(answer::toString).isEqualTo("success");
    }

    private JsonNode send(HttpRequest.Builder request) {
        HttpResponse<String> reply = http.sendAsync(
                        request.timeout(Lab.PATIENCE).build(), HttpResponse.BodyHandlers.ofString())
                .join();
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return parse(reply.body()).get("value");
    }

    private static JsonNode parse(String text) {
        try {
            return JSON.readTree(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            delete("");
        } finally {
            socket.abort();
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
    }

    private final class Listener implements WebSocket.Listener {
        private final StringBuilder text = new StringBuilder();

        @Override
        public @Nullable CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
            text.append(part);
            if (last) {
                JsonNode message = parse(text.toString());
                text.setLength(0);
                if (message.has("id")) {
                    answers.add(message);
                } else if (message.at("/params/level").asText().equals("error")) {
                    errors.add(message.at("/params/text").asText());
                }
            }
            from.request(1);
            return null;
        }
    }
}
