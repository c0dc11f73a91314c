package org.dandori.internal.image;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.table.Task;

/** The text of a task's {@code image}. Its form alone says what it names, so that every process reads it alike. */
public sealed interface ImageName {
    /** @param path absolute, or relative to the job's folder */
    record InFile(String path) implements ImageName {
        private static final List<String> APPTAINER_ENDINGS = List.of(".sif", ".simg", ".img");
        private static final List<String> ARCHIVE_ENDINGS = List.of(".tar", ".tar.gz", ".tgz");
        private static final List<String> PATH_STARTS = List.of("/", "./", "../");

        private static boolean isMeant(String text) {
            return PATH_STARTS.stream().anyMatch(text::startsWith)
                    || endsInOneOf(APPTAINER_ENDINGS, text)
                    || endsInOneOf(ARCHIVE_ENDINGS, text);
        }

        private static boolean endsInOneOf(List<String> endings, String text) {
            return endings.stream().anyMatch(text.toLowerCase(Locale.ROOT)::endsWith);
        }
    }

    /**
     * @param tag empty if only a digest was given
     * @param digest such as {@code sha256:1f…}; empty where the tag decides
     */
    record InRegistry(String registry, String repository, String tag, String digest) implements ImageName {
        public static final String DOCKER_HUB = "docker.io";

        private static final Pattern LOOPBACK = Pattern.compile("(localhost|127(\\.[0-9]+){3})(:[0-9]+)?");
        private static final Pattern REGISTRY = Pattern.compile("[A-Za-z0-9][A-Za-z0-9.-]*+(:[0-9]{1,5})?");
        private static final Pattern REST = Pattern.compile(
                "([a-z0-9][a-z0-9._-]*+(?:/[a-z0-9][a-z0-9._-]*+)*+)(?::(\\w[\\w.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}))?");

        /** As a runtime takes it: whole, and with the digest or the tag but not both. */
        public String whole() {
            return registry + "/" + repository + (digest.isEmpty() ? ":" + tag : "@" + digest);
        }

        /** A registry on the machine itself may speak plain HTTP. */
        public boolean isOnLoopback() {
            return LOOPBACK.matcher(registry).matches();
        }

        private static InRegistry parse(String typed, String text) {
            String first = text.substring(0, Math.max(0, text.indexOf('/')));
            if (first.equals("localhost")) {
                throw new InputException(Printable.quote(typed) + " is in one machine's own store, which nodes cannot"
                        + " reach; write it to a file with 'podman save -o FILE.tar', and name that");
            }
            boolean named = first.contains(".") || first.contains(":");
            Matcher rest = REST.matcher(named ? text.substring(first.length() + 1) : text);
            if (!rest.matches() || (named && !REGISTRY.matcher(first).matches())) {
                throw new InputException(Printable.quote(typed) + " is neither a reference, such as python:3.12, nor"
                        + " a file, which ends in .sif, .tar or .tar.gz, or starts with ./");
            }
            String registry = named ? first : DOCKER_HUB;
            boolean official = registry.equals(DOCKER_HUB) && !rest.group(1).contains("/");
            String digest = rest.group(3) == null ? "" : rest.group(3);
            return new InRegistry(
                    registry,
                    (official ? "library/" : "") + rest.group(1),
                    rest.group(2) != null ? rest.group(2) : digest.isEmpty() ? "latest" : "",
                    digest);
        }
    }

    /** @throws InputException if the text names no image */
    static ImageName parse(String typed) {
        if (typed.startsWith("docker://")) {
            return InRegistry.parse(typed, typed.substring("docker://".length()));
        }
        if (typed.contains("://")) {
            throw new InputException(Printable.quote(typed)
                    + " is not in an OCI registry; fetch it with 'apptainer pull', and name the file");
        }
        if (typed.indexOf('\0') >= 0 || typed.startsWith("~/")) {
            throw new InputException(Printable.quote(typed) + " cannot be an image's path; write it out in full");
        }
        for (String transport : List.of("oci-archive:", "docker-archive:")) {
            if (typed.startsWith(transport) && typed.length() > transport.length()) {
                return new InFile(typed.substring(transport.length()));
            }
        }
        return InFile.isMeant(typed) ? new InFile(typed) : InRegistry.parse(typed, typed);
    }

    /** The normalized path of the task's image file; empty if it has no image, or one from a registry. */
    static String fileOf(Task task, String folder) {
        return !task.image().isEmpty() && parse(task.image()) instanceof InFile file
                ? FilePaths.normalize(folder, file.path())
                : "";
    }

    /** Whether the text names a file in Apptainer's own format. It may be any text. */
    static boolean needsApptainer(String image) {
        return !image.startsWith("docker://") && InFile.endsInOneOf(InFile.APPTAINER_ENDINGS, image);
    }
}
