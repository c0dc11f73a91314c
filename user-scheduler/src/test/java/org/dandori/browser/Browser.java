package org.dandori.browser;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.dandori.cli.Lab;

/** What a person does in a browser, with real clicks and keys. Whatever looks for something waits until it is there. */
final class Browser implements AutoCloseable {
    static final int DESKTOP = 1320;
    static final int PHONE = 390;
    static final String TAB = "\uE004";
    static final String ENTER = "\uE007";
    static final String ESCAPE = "\uE00C";

    /** An element that is taken out and put back loses its focus, scrolling and selection. Only rows may change places. */
    private static final String WATCH_FOR_MOVES = """
    () => new MutationObserver(changes => changes.flatMap(change => [...change.removedNodes])
        .filter(node => node.isConnected && node.matches?.(':not(tr, p, .key)'))
        .forEach(node => console.error(`moved: ${node.outerHTML.slice(0, 200)}`))
    ).observe(document, {childList: true, subtree: true})""";

    /** A name that no other browser's jobs and users have. */
    final String name;

    final Path downloads;
    private final Driver driver;

    Browser(Driver.Kind kind, Path folder) throws IOException, InterruptedException {
        name = kind.name().toLowerCase(Locale.ROOT);
        downloads = folder.resolve(name).resolve("Downloads");
        driver = new Driver(kind, folder.resolve(name));
        driver.command("script.addPreloadScript", Map.of("functionDeclaration", WATCH_FOR_MOVES));
        resize(DESKTOP);
    }

    void open(String url) {
        driver.post("/url", Map.of("url", url));
    }

    /** Does something in a new tab, and comes back. */
    void inNewTab(Runnable work) {
        String first = driver.get("/window").asText();
        driver.post(
                "/window",
                Map.of(
                        "handle",
                        driver.post("/window/new", Map.of("type", "tab"))
                                .get("handle")
                                .asText()));
        work.run();
        driver.delete("/window");
        driver.post("/window", Map.of("handle", first));
    }

    void resize(int width) {
        driver.command(
                "browsingContext.setViewport",
                Map.of(
                        "context",
                        driver.get("/window").asText(),
                        "viewport",
                        Map.of("width", width, "height", width == PHONE ? 844 : 960)));
    }

    JsonNode script(String body, Object... arguments) {
        return driver.post("/execute/sync", Map.of("script", body, "args", List.of(arguments)));
    }

    String value(String expression) {
        return script("return " + expression).asText();
    }

    void expect(String expression, String expected) {
        Lab.until(() -> assertThat(value(expression)).as(expression).isEqualTo(expected));
    }

    String text() {
        return value("document.body.innerText");
    }

    void see(String... texts) {
        Lab.until(() -> assertThat(text()).contains(texts));
    }

    void seeNo(String text) {
        Lab.until(() -> assertThat(text()).doesNotContain(text));
    }

    int count(String selector) {
        return script("return document.querySelectorAll(arguments[0]).length", selector)
                .asInt();
    }

    /** The first such element that holds the text. */
    JsonNode find(String selector, String text) {
        String search =
                "return [...document.querySelectorAll(arguments[0])].find(node => node.textContent.includes(arguments[1]))";
        Lab.until(() -> assertThat(script(search, selector, text).isObject())
                .as(() -> selector + " with " + text + " in " + text())
                .isTrue());
        return script(search, selector, text);
    }

    void click(String selector, String text) {
        click(selector, text, 1);
    }

    void click(String selector, String text, int times) {
        JsonNode element = find(selector, text);
        script("arguments[0].scrollIntoView({block: 'center', inline: 'nearest'})", element);
        List<Object> actions = new ArrayList<>(
                List.of(Map.of("type", "pointerMove", "origin", element, "x", 0, "y", 0, "duration", 0)));
        for (int click = 0; click < times; click++) {
            actions.addAll(
                    List.of(Map.of("type", "pointerDown", "button", 0), Map.of("type", "pointerUp", "button", 0)));
        }
        driver.post(
                "/actions", Map.of("actions", List.of(Map.of("type", "pointer", "id", "mouse", "actions", actions))));
    }

    /** Presses keys wherever the focus is. */
    void press(String keys) {
        List<Map<String, String>> actions = keys.chars()
                .mapToObj(Character::toString)
                .flatMap(key ->
                        Stream.of(Map.of("type", "keyDown", "value", key), Map.of("type", "keyUp", "value", key)))
                .toList();
        driver.post(
                "/actions", Map.of("actions", List.of(Map.of("type", "key", "id", "keyboard", "actions", actions))));
    }

    /** Replaces a field's text. */
    void type(String selector, String text) {
        script("arguments[0].focus(); arguments[0].select()", find(selector, ""));
        press("\uE003" + text);
    }

    /** Presses Tab until the focus is on a control that holds the text. */
    void tabTo(String text) {
        find("a, button", text);
        String arrived =
                "return document.activeElement.matches('a, button') && document.activeElement.textContent.includes(arguments[0])";
        for (int presses = 0; !script(arrived, text).asBoolean(); presses++) {
            assertThat(presses).as("presses of Tab to reach " + text).isLessThan(60);
            press(TAB);
        }
    }

    /** Waits until the page has asked for something twice more, so that it has been drawn afresh at least once. */
    void awaitRefresh(String request) {
        script("performance.clearResourceTimings()");
        expect(
                "performance.getEntriesByType('resource').filter(each => each.name.endsWith('/" + request
                        + "')).length >= 2",
                "true");
    }

    /** Checks the page with axe-core and, on a phone, that nothing sticks out or is too small to read. */
    void inspect(String picture) throws IOException {
        photograph(picture + "-" + name);
        if (!script("return 'axe' in window").asBoolean()) {
            script(Files.readString(Driver.TOOLS.resolve("node_modules/axe-core/axe.min.js")));
        }
        assertThat(script("""
     return window.axe.run({resultTypes: ['violations']}).then(results => results.violations
         .filter(rule => rule.impact !== 'minor')
         .map(rule => `${rule.id}: ${rule.nodes[0].html} ${rule.nodes[0].failureSummary}`));
     """)).as("axe-core's findings on " + picture).isEmpty();
        resize(PHONE);
        expect(
                "[...document.querySelectorAll('html, dialog')].every(box => box.scrollWidth <= box.clientWidth)",
                "true");
        expect(
                "[...document.querySelectorAll('svg')].every(chart => chart.width.baseVal.value <= chart.parentNode.clientWidth)",
                "true");
        expect(
                "[...document.querySelectorAll('svg text')].every(text => text.getBoundingClientRect().height >= 10)",
                "true");
        photograph(picture + "-" + name + "-phone");
        resize(DESKTOP);
    }

    /** Saved only where {@code -Ddandori.screenshots} names a folder. */
    private void photograph(String picture) throws IOException {
        String folder = System.getProperty("dandori.screenshots");
        if (folder != null) {
            script("return new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))");
            Files.write(
                    Files.createDirectories(Path.of(folder)).resolve(picture + ".png"),
                    Base64.getDecoder().decode(driver.get("/screenshot").asText()));
        }
    }

    /** Faults of the pages' scripts since the last call. */
    List<String> errors() {
        List<String> errors = List.copyOf(driver.errors);
        driver.errors.clear();
        return errors;
    }

    @Override
    public void close() {
        driver.close();
    }

    @Override
    public String toString() {
        return name;
    }
}
