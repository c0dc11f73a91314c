package org.dandori.internal.names;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.names.Reference.Use;
import org.dandori.internal.names.syntax.SourceText;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.paths.FilePaths;

/** Finds the files behind Python's imports. A module that several folders of the search path have is taken from each. */
final class PythonModules {
    private static final Pattern IMPORT = Pattern.compile(
            "(?mU)(?:^|[;:])[ \\t]*(?:from\\b[ \\t]*([\\w.]+?)[ \\t]*\\bimport\\b[ \\t]*(\\([^)]*\\)|[^\\n;]*)|import[ \\t]+([^\\n;]+))");
    private static final String LOADERS = "\\b(?:import_module|__import__|run_module|run_path)\\(";
    private static final Pattern LOADER = Pattern.compile(LOADERS + "$");
    private static final Pattern COMPUTED = Pattern.compile(
            LOADERS
                    + "(?!\\s*\"\"\\s*\\))|\\bspec_from_file_location\\((?![\", ]*\\))|\\bexec\\(.*open\\((?!\"\"\\))|\\b(?:iter_modules|walk_packages)\\(");
    private static final Pattern CLIMBS = Pattern.compile("dirname\\(.*dirname\\(|parent\\.parent|parents\\[|pardir");
    private static final Pattern MODULE = Pattern.compile("(?U)[\\w.]+");
    private static final String PLATFORM = System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu.so";

    private final String interpreter;
    private final TaskReading reading;
    private final Scope scope;
    private final Consumer<String> load;
    private final List<String> roots = new ArrayList<>();
    private final Set<String> rootPaths = new LinkedHashSet<>();
    private final List<String> installed = new ArrayList<>();
    private final Set<String> imported = new LinkedHashSet<>();

    /** @param load takes the absolute spelling of a file that may be a module */
    PythonModules(String interpreter, TaskReading reading, Scope scope, Consumer<String> load) {
        this.interpreter = interpreter;
        this.reading = reading;
        this.scope = scope;
        this.load = load;
    }

    /** @param home the folder that Python searches first */
    void start(String home) {
        addRoot(home);
        String path = scope.value("PYTHONPATH");
        for (String entry : path.isEmpty() ? new String[0] : path.split(":", -1)) {
            addRoot(scope.absolute(WordMarks.isKnown(entry) ? entry : "."));
        }
        String environment = reading.pathOf(Environments.rootOf(interpreter, reading, scope), scope);
        if (!environment.isEmpty()) {
            installed.addAll(reading.view.expand(environment + "/" + Environments.PACKAGES));
            installed.forEach(this::addEditable);
        }
    }

    /** A package that is installed as editable lies where one of these files says. */
    private void addEditable(String packages) {
        for (String file : reading.view.expand(packages + "/*.pth")) {
            reading.scripts
                    .text(file)
                    .lines()
                    .filter(line -> line.startsWith("/"))
                    .forEach(this::addRoot);
        }
        for (String finder : reading.view.expand(packages + "/__editable__*.py")) {
            reading.scripts.sourceOf(finder).literals().stream()
                    .filter(literal -> literal.text().startsWith("/"))
                    .forEach(literal -> addRoot(FilePaths.parent(literal.text())));
        }
    }

    void addRoot(String folder) {
        String path = reading.pathOf(folder, scope);
        if ((reading.view.isFolder(path) || roots.isEmpty()) && rootPaths.add(path)) {
            roots.add(folder);
            List.copyOf(imported).forEach(module -> find(folder, module));
        }
    }

    /** Returns whether the text also loads code by a name that it computes. */
    boolean read(SourceText source, String home, Set<String> variables) {
        if (source.code().contains("sys.path") || source.code().contains("addsitedir")) {
            addPossibleRoots(source, home, variables);
        }
        Matcher statement = IMPORT.matcher(source.code());
        while (statement.find()) {
            String from = statement.group(1);
            for (String item :
                    statement.group(from == null ? 3 : 2).replaceAll("[()]", "").split(",", -1)) {
                String name = item.strip().split("\\s", 2)[0];
                take(from == null ? name : from + (from.endsWith(".") ? "" : ".") + name, home);
            }
        }
        source.literals().stream()
                .filter(literal -> LOADER.matcher(literal.before()).find()
                        && MODULE.matcher(literal.text()).matches())
                .forEach(literal -> take(literal.text(), home));
        return COMPUTED.matcher(source.code()).find();
    }

    /** What is added to the search path is not worked out: every folder that the text names may be it. */
    private void addPossibleRoots(SourceText source, String home, Set<String> variables) {
        List<String> bases = new ArrayList<>(List.of(scope.dir, home));
        if (CLIMBS.matcher(source.code()).find()) {
            bases.add(home + "/..");
            if (FilePaths.isInside(reading.pathOf(home + "/../..", scope))) {
                bases.add(home + "/../..");
            }
        }
        bases.forEach(this::addRoot);
        for (SourceText.Literal literal : source.literals()) {
            String text = literal.text()
                    .replaceFirst("^\\{[^}]*}", "")
                    .replaceFirst("^~", Matcher.quoteReplacement(scope.value("HOME")));
            if (text.length() > 1 && text.length() < 256) {
                bases.forEach(base -> addRoot(base + "/" + text));
                addRoot(scope.absolute(text));
            }
        }
        variables.stream()
                .map(scope::value)
                .filter(value -> !value.isEmpty())
                .forEach(value -> addRoot(scope.absolute(value)));
    }

    private void take(String module, String home) {
        String name = module.replaceFirst("^\\.+", "");
        int dots = module.length() - name.length();
        if (dots > 0) {
            String base = home + "/..".repeat(dots - 1);
            load.accept(base + "/__init__.py");
            find(base, name);
        } else if (imported.add(name)) {
            // A task before this one may yet write it.
            reading.name(roots.get(0) + "/" + name.split("\\.", 2)[0] + ".py", Use.CODE, scope);
            List.copyOf(roots).forEach(root -> find(root, name));
            installed.forEach(packages -> noteInstalled(packages + "/" + name.split("\\.", 2)[0]));
        }
    }

    /** For what was put into an environment by hand, and so is in no package's list of files. */
    private void noteInstalled(String module) {
        for (String file : List.of(module + ".py", module + "/__init__.py")) {
            if (reading.view.isFile(file)) {
                reading.add(file, Use.INSTALLED, false, WordMarks.FOLDER);
            }
        }
    }

    private void find(String root, String module) {
        String place = root;
        for (String part : module.split("\\.", -1)) {
            if (part.equals("*")) {
                String folder = place;
                reading.view
                        .expand(reading.pathOf(folder + "/*.py", scope))
                        .forEach(file -> load.accept(folder + "/" + FilePaths.nameOf(file)));
            }
            if (!MODULE.matcher(part).matches()) {
                return;
            }
            place += "/" + part;
            load.accept(place + ".py");
            if (!reading.view.isFolder(reading.pathOf(place, scope))) {
                noteCompiled(place);
                return;
            }
            load.accept(place + "/__init__.py");
        }
    }

    /** Asked for by name, as listing a large folder for every task would cost more. */
    private void noteCompiled(String module) {
        List<String> files = new ArrayList<>(List.of(module + ".so", module + ".abi3.so"));
        for (int minor = 8; minor <= 16; minor++) {
            files.add(module + ".cpython-3" + minor + "-" + PLATFORM);
        }
        files.stream()
                .filter(file -> reading.view.isFile(reading.pathOf(file, scope)))
                .forEach(file -> reading.name(file, Use.CODE, scope));
    }
}
