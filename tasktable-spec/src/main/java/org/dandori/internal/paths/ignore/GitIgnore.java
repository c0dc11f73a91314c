package org.dandori.internal.paths.ignore;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.dandori.internal.paths.FilePaths;
import org.jspecify.annotations.Nullable;

/**
 * Tells which paths below a folder git would ignore, from the files alone: git need not be installed, nor the folder be
 * a repository. A user's global list is not read, since a node would have another. For one thread and one pass.
 */
public final class GitIgnore {
    private static final String GIT = ".git";
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    /**
     * The rules that hold in one folder.
     *
     * @param name the folder's own
     * @param outer those of the folder above; null at the top of a repository
     */
    private record Level(
            String name, List<IgnoreRule> rules, @Nullable Level outer) {
        boolean ignores(String child, boolean isFolder) {
            List<String> names = new ArrayList<>(List.of(child));
            for (Level level = this; level != null; level = level.outer) {
                for (int i = level.rules.size() - 1; i >= 0; i--) {
                    if (level.rules.get(i).matches(names, isFolder)) {
                        return !level.rules.get(i).restores();
                    }
                }
                names.add(0, level.name);
            }
            return false;
        }
    }

    private final Path root;
    private final Map<String, Level> levels = new HashMap<>();

    public GitIgnore(Path root) throws IOException {
        this.root = root;
        Path real = Files.exists(root) ? root.toRealPath() : root;
        levels.put("", level(real, above(real)));
    }

    /** A folder that its repository ignores as a whole is a project of its own. */
    private static @Nullable Level above(Path folder) throws IOException {
        Path top = folder;
        while (top != null && !Files.exists(top.resolve(GIT))) {
            top = top.getParent();
        }
        Level level = null;
        for (Path place = top; place != null && !place.equals(folder); ) {
            level = level(place, level);
            String next = folder.getName(place.getNameCount()).toString();
            if (level.ignores(next, true)) {
                return null;
            }
            place = place.resolve(next);
        }
        return level;
    }

    private static Level level(Path folder, @Nullable Level outer) throws IOException {
        List<IgnoreRule> rules = new ArrayList<>();
        for (String name : List.of(GIT + "/info/exclude", ".gitignore")) {
            Path file = folder.resolve(name);
            if (Files.isRegularFile(file)) {
                String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
                text.substring(text.startsWith(BYTE_ORDER_MARK) ? 1 : 0)
                        .lines()
                        .forEach(line -> IgnoreRule.parse(line).ifPresent(rules::add));
            }
        }
        return new Level(String.valueOf(folder.getFileName()), rules, Files.exists(folder.resolve(GIT)) ? null : outer);
    }

    /** For a path whose folder is not ignored. */
    public boolean ignores(String path, boolean isFolder) throws IOException {
        String name = FilePaths.nameOf(path);
        return name.equals(GIT) || levelOf(FilePaths.parent(path)).ignores(name, isFolder);
    }

    /** The outermost of the path and its folders that is ignored; empty if none is. The path need not exist. */
    public String ignoredPart(String path) throws IOException {
        for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
            if (ignores(path.substring(0, slash), true)) {
                return path.substring(0, slash);
            }
        }
        return ignores(path, Files.isDirectory(root.resolve(path))) ? path : "";
    }

    private Level levelOf(String folder) throws IOException {
        if (!levels.containsKey(folder)) {
            levels.put(folder, level(root.resolve(folder), levelOf(FilePaths.parent(folder))));
        }
        return Objects.requireNonNull(levels.get(folder));
    }
}
