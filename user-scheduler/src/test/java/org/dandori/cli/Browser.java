package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Headless Chromium, driven over WebDriver by the {@code chromedriver} on the PATH. */
final class Browser implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern STARTED = Pattern.compile("started successfully on port (\\d+)");

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Process driver;
    private String address;

    Browser(Path folder) throws IOException, InterruptedException {
        Path log = Files.createDirectories(folder).resolve("driver.log");
        driver = new ProcessBuilder("chromedriver", "--port=0")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Lab.until(() -> assertThat(Files.readString(log)).containsPattern(STARTED));
        Matcher port = STARTED.matcher(Files.readString(log));
        assertThat(port.find()).isTrue();
        address = "http://127.0.0.1:" + port.group(1) + "/session";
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
                "--window-size=1320,1040",
                "--user-data-dir=" + folder.resolve("profile")));
        if (System.getProperty("user.name").equals("root")) {
            flags.add("--no-sandbox");
        }
        Object wanted =
                Map.of("goog:chromeOptions", Map.of("args", flags), "goog:loggingPrefs", Map.of("browser", "SEVERE"));
        address += "/"
                + post("", Map.of("capabilities", Map.of("alwaysMatch", wanted)))
                        .get("sessionId")
                        .asText();
    }

    void open(String url) throws IOException, InterruptedException {
        post("/url", Map.of("url", url));
    }

    JsonNode script(String body, Object... arguments) throws IOException, InterruptedException {
        return post("/execute/sync", Map.of("script", body, "args", List.of(arguments)));
    }

    String text() throws IOException, InterruptedException {
        return script("return document.body.innerText").asText();
    }

    void see(String... texts) {
        Lab.until(() -> assertThat(text()).contains(texts));
    }

    int count(String selector) throws IOException, InterruptedException {
        return script("return document.querySelectorAll(arguments[0]).length", selector)
                .asInt();
    }

    /** Clicks the first such element that holds the text, once there is one. */
    void click(String selector, String text) {
        Lab.until(() -> assertThat(script("""
                const found = [...document.querySelectorAll(arguments[0])].find(node => node.textContent.includes(arguments[1]));
                found?.dispatchEvent(new MouseEvent('click', {bubbles: true, cancelable: true}));
                return !!found;
                """, selector, text).asBoolean())
                .as(selector + " with " + text)
                .isTrue());
    }

    /** Script errors, and anything that the page was not allowed to load. */
    List<String> complaints() throws IOException, InterruptedException {
        return post("/se/log", Map.of("type", "browser")).findValuesAsText("message");
    }

    /** Saved only where {@code -Ddandori.screenshots} names a folder. */
    void photograph(String name) throws IOException, InterruptedException {
        String folder = System.getProperty("dandori.screenshots");
        if (folder != null) {
            byte[] picture = Base64.getDecoder()
                    .decode(send(HttpRequest.newBuilder(URI.create(address + "/screenshot")))
                            .asText());
            Files.write(Files.createDirectories(Path.of(folder)).resolve(name + ".png"), picture);
        }
    }

    @Override
    public void close() throws IOException {
        try {
            send(HttpRequest.newBuilder(URI.create(address)).DELETE());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            driver.descendants().forEach(ProcessHandle::destroyForcibly);
            driver.destroyForcibly().onExit().join();
        }
    }

    private JsonNode post(String path, Object body) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(URI.create(address + path))
                .POST(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body))));
    }

    private JsonNode send(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> reply =
                http.send(request.timeout(Lab.PATIENCE).build(), HttpResponse.BodyHandlers.ofString());
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return JSON.readTree(reply.body()).get("value");
    }
}
