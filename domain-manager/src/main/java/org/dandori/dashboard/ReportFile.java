package org.dandori.dashboard;

import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.job.Charts;
import org.dandori.internal.protocol.job.TaskLists;

/** A job as one HTML file, drawn by the dashboard's own modules. Each becomes a data URL in an import map. */
final class ReportFile {
    private static final String ENTRY = "report.js";
    private static final List<String> STYLES = List.of("style/base.css", "style/parts.css", "style/chart.css");
    private static final Pattern RELATIVE_IMPORT = Pattern.compile("(?<= from ')\\.[./a-z-]+\\.js(?=';)");
    private static final String PAGE = """
    <!doctype html>
    <!-- Holds Preact (MIT licence, by Jason Miller) and htm (Apache licence 2.0, by Google). -->
    <html lang="en">
    <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'">
    <title>Dandori report</title>
    <style>%s</style>
    <script type="importmap">%s</script>
    <script type="application/json" id="data">%s</script>
    <script type="module">import '%s';</script>
    </head>
    <body><main></main><noscript>Open this report in a browser that runs JavaScript.</noscript></body>
    </html>
    """;

    record Data(Charts.Chart chart, TaskLists.Listing tasks) {}

    record ImportMap(Map<String, String> imports) {}

    private ReportFile() {}

    static String of(Charts.Chart chart, TaskLists.Listing tasks) throws IOException {
        StringBuilder styles = new StringBuilder();
        for (String name : STYLES) {
            styles.append(text(name));
        }
        return PAGE.formatted(styles, json(new ImportMap(modules())), json(new Data(chart, tasks)), ENTRY);
    }

    /** A data URL has no folder to resolve imports against, so each import is rewritten to its module's full name. */
    private static Map<String, String> modules() throws IOException {
        Map<String, String> urls = new TreeMap<>();
        for (Deque<String> wanted = new ArrayDeque<>(List.of(ENTRY)); !wanted.isEmpty(); ) {
            String name = wanted.remove();
            if (!urls.containsKey(name)) {
                String source = RELATIVE_IMPORT.matcher(text(name)).replaceAll(relative -> {
                    String imported = URI.create(name).resolve(relative.group()).toString();
                    wanted.add(imported);
                    return imported;
                });
                urls.put(
                        name,
                        "data:text/javascript;base64,"
                                + Base64.getEncoder().encodeToString(source.getBytes(StandardCharsets.UTF_8)));
            }
        }
        return urls;
    }

    /** With every {@code <} escaped, no name can close the element that holds it. */
    private static String json(Record value) {
        return new String(Json.completeBytes(value, value.getClass()), StandardCharsets.UTF_8).replace("<", "\\u003c");
    }

    private static String text(String name) throws IOException {
        return Pages.find(name).orElseThrow().text();
    }
}
