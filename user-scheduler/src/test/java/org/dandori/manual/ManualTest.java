package org.dandori.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The manual leads to nothing that is not there. */
class ManualTest {
    /** A class, perhaps with members: {@code Task.Builder.build}. Words in capitals are variables. */
    private static final Pattern CLASS_NAME = Pattern.compile("[A-Z][a-z]\\w*(\\.\\w+)*");

    private static final Pattern DECLARATION = Pattern.compile("(?:class|record|interface|enum) ([A-Z]\\w*)");

    @Test
    void everyLinkAndAnchorResolves() throws IOException {
        List<Page> pages = Page.all();
        List<String> broken = new ArrayList<>();
        for (Page page : pages) {
            page.links().stream()
                    .filter(link -> !resolves(page, link))
                    .forEach(link -> broken.add(Page.ROOT.relativize(page.file()) + ": " + link));
        }

        assertThat(pages).flatMap(Page::links).isNotEmpty();
        assertThat(broken).isEmpty();
    }

    @Test
    void theIndexListsEveryPage() throws IOException {
        List<Path> listed = Stream.of("docs/README.md", "docs/internals/benchmarks/README.md")
                .map(index -> Page.at(Path.of(index)))
                .flatMap(index -> index.links().stream().map(link -> target(index, link)))
                .toList();

        assertThat(Page.all())
                .map(Page::file)
                .filteredOn(file -> file.startsWith(Page.ROOT.resolve("docs")) && !file.endsWith("docs/README.md"))
                .isNotEmpty()
                .isSubsetOf(listed);
    }

    @Test
    void everyClassThatThePagesForDevelopersNameExists() throws IOException {
        Map<String, List<String>> sources = sourcesByType();
        List<String> names = Page.all().stream()
                .filter(page -> page.file().startsWith(Page.ROOT.resolve("docs/internals"))
                        || page.file().endsWith("CONTRIBUTING.md"))
                .flatMap(page -> page.quoted().stream())
                .filter(CLASS_NAME.asMatchPredicate())
                .distinct()
                .toList();

        assertThat(names).contains("Domain", "TaskField");
        assertThat(names).filteredOn(name -> !exists(name, sources)).isEmpty();
    }

    /** A member need only begin with the given word, since the manual shortens the names of tests. */
    private static boolean exists(String name, Map<String, List<String>> sources) {
        List<String> parts = List.of(name.split("\\.", -1));
        return sources.getOrDefault(parts.get(0), List.of()).stream()
                .anyMatch(source -> parts.stream().allMatch(part -> source.contains(" " + part)));
    }

    /** The text of the files that declare a type, which may be a nested one. */
    private static Map<String, List<String>> sourcesByType() throws IOException {
        Map<String, List<String>> sources = new HashMap<>();
        for (String module : List.of("tasktable-spec", "domain-manager", "user-scheduler")) {
            try (Stream<Path> files = Files.walk(Page.ROOT.resolve(module).resolve("src"))) {
                for (Path file :
                        files.filter(path -> path.toString().endsWith(".java")).toList()) {
                    String source = Files.readString(file);
                    DECLARATION
                            .matcher(source)
                            .results()
                            .forEach(type -> sources.computeIfAbsent(type.group(1), unused -> new ArrayList<>())
                                    .add(source));
                }
            }
        }
        return sources;
    }

    private static boolean resolves(Page page, String link) {
        Path target = target(page, link);
        int hash = link.indexOf('#');
        return Files.exists(target) && (hash < 0 || Page.at(target).anchors().contains(link.substring(hash + 1)));
    }

    private static Path target(Page page, String link) {
        String path = link.replaceAll("#.*", "");
        return path.isEmpty() ? page.file() : page.file().resolveSibling(path).normalize();
    }
}
