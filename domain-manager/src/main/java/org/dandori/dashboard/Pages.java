package org.dandori.dashboard;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.job.Charts;

/** The dashboard's files. They hold no data, so they are served without a login. */
public final class Pages {
    /** Nothing is loaded from outside, and no text of a user's can run. */
    public static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
                    + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    private static final Map<String, String> TYPES = Map.of(
            "html",
            "text/html; charset=utf-8",
            "js",
            "text/javascript; charset=utf-8",
            "css",
            "text/css; charset=utf-8",
            "svg",
            "image/svg+xml");

    private Pages() {}

    public record Page(String type, String text) {}

    public static Optional<Page> find(String name) throws IOException {
        String type = name.matches("[a-z]+\\.[a-z]+") ? TYPES.get(name.substring(name.indexOf('.') + 1)) : null;
        if (type == null) {
            return Optional.empty();
        }
        try (InputStream in = Pages.class.getResourceAsStream(name)) {
            return in == null
                    ? Optional.empty()
                    : Optional.of(new Page(type, new String(in.readAllBytes(), StandardCharsets.UTF_8)));
        }
    }

    /** The chart as one file, drawn by the dashboard's own code. */
    static String report(Charts.Chart chart) throws IOException {
        // With every < escaped, no name can close the element that holds the data.
        String data = new String(Json.completeBytes(chart, Charts.Chart.class), StandardCharsets.UTF_8)
                .replace("<", "\\u003c");
        return "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
                + "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"><title>Dandori report</title>\n<style>"
                + text("style.css")
                + "</style></head>\n<body><main></main>\n<script type=\"application/json\" id=\"chart\">" + data
                + "</script>\n<script>" + text("parts.js") + text("chart.js") + text("report.js")
                + "</script></body></html>\n";
    }

    private static String text(String name) throws IOException {
        return find(name).orElseThrow().text();
    }
}
