package org.dandori.engine.ends;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.dandori.internal.text.InputException;

/**
 * What {@code --on-end} asked for. It stays on the submitter's machine: the manager never sees it, so it can be made
 * neither to run a command nor to reach an address.
 *
 * @param target a command, or a URL
 * @param submitted tells the job from a later one with the same id
 * @param reported when the job had ended as this was last carried out; 0 if it never was
 */
public record EndAction(
        String domain,
        String job,
        double submitted,
        String target,
        String folder,
        Map<String, String> env,
        double reported) {
    private static final Pattern ADDRESS = Pattern.compile("(?s)[A-Za-z][A-Za-z0-9+.-]*://.*");

    public static boolean isAddress(String target) {
        return ADDRESS.matcher(target).matches();
    }

    /** @throws InputException if it is neither a command nor a URL that can be posted to */
    public static void check(String target) {
        if (target.isBlank() || target.indexOf('\0') >= 0) {
            throw new InputException("--on-end needs a command or a URL");
        }
        if (!isAddress(target)) {
            return;
        }
        try {
            URI address = new URI(target);
            if (!List.of("http", "https").contains(address.getScheme().toLowerCase(Locale.ROOT))
                    || address.getHost() == null
                    || address.getPort() > 65_535) {
                throw new InputException("--on-end: a URL is http://HOST/... or https://HOST/...");
            }
        } catch (URISyntaxException e) {
            throw new InputException(
                    "--on-end: the URL is not valid: " + e.getReason() + " at position " + (e.getIndex() + 1), e);
        }
    }

    EndAction reportedAt(double ended) {
        return new EndAction(domain, job, submitted, target, folder, env, ended);
    }
}
