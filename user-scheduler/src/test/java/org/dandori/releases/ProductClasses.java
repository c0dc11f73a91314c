package org.dandori.releases;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.dandori.cli.Main;
import org.dandori.manager.core.Domain;
import org.dandori.table.Task;

/** Every class of the three modules, loaded but not initialized. */
public final class ProductClasses {
    public static final List<Class<?>> ALL = load();

    private ProductClasses() {}

    private static List<Class<?>> load() {
        try {
            Set<String> names = new TreeSet<>();
            for (Class<?> member : List.of(Task.class, Domain.class, Main.class)) {
                Path module = Path.of(member.getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI());
                if (Files.isDirectory(module)) {
                    names.addAll(namesUnder(module));
                } else {
                    try (FileSystem jar = FileSystems.newFileSystem(module)) {
                        names.addAll(namesUnder(jar.getPath("/")));
                    }
                }
            }
            List<Class<?>> classes = new ArrayList<>();
            for (String name : names) {
                classes.add(Class.forName(name, false, Task.class.getClassLoader()));
            }
            return List.copyOf(classes);
        } catch (IOException | URISyntaxException | ClassNotFoundException e) {
            throw new AssertionError("cannot list the product's classes", e);
        }
    }

    private static List<String> namesUnder(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root.resolve("org"))) {
            return files.map(file -> root.relativize(file).toString())
                    .filter(name -> name.endsWith(".class"))
                    .map(name -> name.replaceFirst("\\.class$", "").replace('/', '.'))
                    .toList();
        }
    }
}
