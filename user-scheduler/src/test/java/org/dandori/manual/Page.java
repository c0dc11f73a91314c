package org.dandori.manual;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One Markdown page of the manual. */
public record Page(Path file, String text) {
    static final Path ROOT =
            Path.of(System.getProperty("dandori.root")).toAbsolutePath().normalize();

    private static final Pattern FENCED = Pattern.compile("(?ms)^```(\\w*)\\n(.*?)^```$");
    private static final Pattern LINK = Pattern.compile("\\]\\(([^)\\s]+)\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");
    private static final Pattern QUOTED = Pattern.compile("`([^`]+)`");

    /** A fenced block, with the prose between it and the block before. */
    public record Block(String introduction, String language, String code) {}

    public static Page at(Path path) {
        Path file = ROOT.resolve(path).normalize();
        try {
            return new Page(file, Files.readString(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<Page> all() throws IOException {
        try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"));
                Stream<Path> samples = Files.walk(ROOT.resolve("samples"), 2)) {
            return Stream.of(Stream.of(ROOT.resolve("README.md")), docs, samples)
                    .flatMap(files -> files)
                    .filter(file -> file.toString().endsWith(".md"))
                    .map(Page::at)
                    .toList();
        }
    }

    /** The targets of its links and images, less those on the web. */
    List<String> links() {
        return inProse(LINK).filter(target -> !target.contains("://")).toList();
    }

    /** What a link may put after {@code #}, by GitHub's rule. */
    List<String> anchors() {
        return inProse(HEADING)
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\p{L}\\p{N} _-]", "")
                        .replace(' ', '-'))
                .toList();
    }

    /** The pieces of its prose that are set as code. */
    List<String> quoted() {
        return inProse(QUOTED).toList();
    }

    public List<Block> blocks() {
        List<Block> blocks = new ArrayList<>();
        int end = 0;
        for (var block : FENCED.matcher(text).results().toList()) {
            blocks.add(new Block(text.substring(end, block.start()).strip(), block.group(1), block.group(2)));
            end = block.end();
        }
        return blocks;
    }

    private Stream<String> inProse(Pattern pattern) {
        return pattern.matcher(FENCED.matcher(text).replaceAll("")).results().map(found -> found.group(1));
    }
}
