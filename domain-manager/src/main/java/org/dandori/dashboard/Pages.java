package org.dandori.dashboard;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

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

    private static final Pattern NAME = Pattern.compile("([a-z]+/)?[a-z-]+\\.[a-z]+");

    /** Preact, its hooks and htm as one module, in the jar of {@code org.mvnpm:htm}. */
    private static final String PREACT = "/META-INF/resources/_static/htm/3.1.1/preact/standalone.module.js";

    private Pages() {}

    public record Page(String type, String text) {}

    public static Optional<Page> find(String name) throws IOException {
        String type = NAME.matcher(name).matches() ? TYPES.get(name.substring(name.indexOf('.') + 1)) : null;
        if (type == null) {
            return Optional.empty();
        }
        try (InputStream in = Pages.class.getResourceAsStream(name.equals("preact.js") ? PREACT : name)) {
            return in == null
                    ? Optional.empty()
                    : Optional.of(new Page(type, new String(in.readAllBytes(), StandardCharsets.UTF_8)));
        }
    }
}
