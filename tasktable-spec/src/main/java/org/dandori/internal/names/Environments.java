package org.dandori.internal.names;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.dandori.internal.names.Reference.Use;
import org.dandori.internal.names.syntax.Language;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.text.Vocabulary;

/** Python's virtual environments, conda's and renv's: folders whose programs work only where they lie. */
final class Environments {
    static final String PACKAGES = "lib/python*/site-packages";

    private static final Set<String> LOADING =
            Vocabulary.of("load add try-load try-add load-any add-any switch swap restore activate");

    private Environments() {}

    static boolean isRoot(String path, FolderView view) {
        return view.isFile(path + "/pyvenv.cfg") || view.isFolder(path + "/conda-meta");
    }

    /** The absolute spelling of the environment that a program belongs to; empty if there is none. */
    static String rootOf(String program, TaskReading reading, Scope scope) {
        String bin = FilePaths.parent(program);
        if (!bin.endsWith("/bin") || bin.equals("/usr/bin")) {
            return "";
        }
        String root = FilePaths.parent(bin);
        String path = reading.pathOf(root, scope);
        String name = FilePaths.nameOf(program);
        // One that is not there yet is known by its programs.
        boolean awaited = !path.startsWith("/")
                && !reading.view.exists(reading.pathOf(program, scope))
                && (name.equals("activate") || name.equals("pip") || Language.ofProgram(name) == Language.PYTHON);
        return !path.isEmpty() && (awaited || isRoot(path, reading.view)) ? root : "";
    }

    /** Returns whether the program belongs to an environment. */
    static boolean noteProgram(String program, TaskReading reading, Scope scope) {
        String root = rootOf(program, reading, scope);
        if (!root.isEmpty()
                && note(root, root, reading, scope)
                && !reading.pathOf(root, scope).startsWith("/")) {
            reading.name(program, Use.INSTALLED, scope);
        }
        return !root.isEmpty();
    }

    /** Returns false for one that the task makes itself. */
    private static boolean note(String root, String spelling, TaskReading reading, Scope scope) {
        String path = reading.pathOf(root, scope);
        if (path.isEmpty() || reading.isOwn(path)) {
            return false;
        }
        reading.add(path, Use.ENVIRONMENT, false, spelling);
        // Every installer rewrites one of these.
        reading.add(path + "/" + PACKAGES + "/*.dist-info/RECORD", Use.INSTALLED, true, WordMarks.FOLDER);
        reading.add(path + "/conda-meta/history", Use.INSTALLED, false, WordMarks.FOLDER);
        return true;
    }

    static void noteRenv(String root, TaskReading reading, Scope scope) {
        reading.name(root, Use.ENVIRONMENT, scope);
        reading.name(root + ".lock", Use.INSTALLED, scope);
    }

    /** Returns whether the arguments of {@code source} activate an environment, or prepare conda for that. */
    static boolean activateBy(List<String> arguments, TaskReading reading, Scope scope) {
        String script = arguments.get(0);
        if (script.endsWith("/etc/profile.d/conda.sh")) {
            scope.set("CONDA_EXE", List.of(script.replace("/etc/profile.d/conda.sh", "/bin/conda")));
            return true;
        }
        if (FilePaths.nameOf(script).equals("activate") && arguments.size() > 1) {
            activateNamed(arguments.get(1), script, reading, scope);
            return true;
        }
        String root = script.endsWith("bin/activate") ? rootOf(scope.absolute(script), reading, scope) : "";
        if (!root.isEmpty()) {
            activate(root, reading, scope);
            reading.name(reading.isOwn(reading.pathOf(root, scope)) ? "" : script, Use.INSTALLED, scope);
        }
        return !root.isEmpty();
    }

    private static void activate(String root, TaskReading reading, Scope scope) {
        // Activation puts the absolute path on the PATH, wherever the script is read from.
        note(root, "/", reading, scope);
        scope.set("PATH", List.of(root + "/bin:" + scope.value("PATH")));
    }

    /** Follows a command of conda, uv or their like. */
    static void manage(String tool, String program, List<String> arguments, TaskReading reading, Scope scope) {
        int activate = arguments.indexOf("activate");
        boolean conda = tool.contains("conda") || tool.contains("mamba");
        if (conda && activate >= 0) {
            activateNamed(
                    activate + 1 < arguments.size() ? arguments.get(arguments.size() - 1) : "base",
                    program,
                    reading,
                    scope);
        } else if (!arguments.contains("run")) {
            Arguments.of(tool, tool.equals("module") ? List.of() : arguments, reading, scope);
        } else if (conda) {
            for (int i = 1; i < arguments.size(); i++) {
                if (List.of("-n", "--name", "-p", "--prefix").contains(arguments.get(i - 1))) {
                    activateNamed(arguments.get(i), program, reading, scope);
                    return;
                }
            }
        } else {
            List.of("pyproject.toml", "pixi.toml", "Pipfile", "Pipfile.lock", tool + ".lock")
                    .forEach(file -> reading.name(file, Use.CODE, scope));
            List.of(".venv", ".pixi/envs/default").stream()
                    .filter(root -> isRoot(reading.pathOf(root, scope), reading.view))
                    .forEach(root -> activate(scope.absolute(root), reading, scope));
        }
    }

    /** What a module puts on the PATH is worked out by a program in Tcl or Lua, on the node. */
    static void noteModules(String word, List<String> arguments, TaskReading reading, Scope scope) {
        boolean loads = switch (FilePaths.nameOf(word)) {
            case "module", "modulecmd", "lmod", "spack" -> arguments.stream().anyMatch(LOADING::contains);
            case "ml" ->
                !arguments.isEmpty()
                        && word.equals("ml")
                        && reading.scripts.searchProgram(word, scope).isEmpty();
            default -> false;
        };
        if (loads) {
            reading.findings.unseenPrograms = "it loads a module, whose programs cannot be compared";
        }
    }

    private static void activateNamed(String name, String conda, TaskReading reading, Scope scope) {
        List<String> places = new ArrayList<>();
        if (name.contains("/")) {
            places.add(name);
        } else {
            String home = scope.value("HOME");
            List<String> bases = new ArrayList<>(List.of(scope.value("MAMBA_ROOT_PREFIX")));
            List.of(scope.value("CONDA_EXE"), conda)
                    .forEach(program -> bases.add(FilePaths.parent(FilePaths.parent(program))));
            List.of(".conda", "micromamba", ".local/share/mamba").forEach(base -> bases.add(home + "/" + base));
            bases.removeIf(String::isEmpty);
            List.of(scope.value("CONDA_ENVS_PATH").split(":", -1)).forEach(folder -> places.add(folder + "/" + name));
            bases.forEach(base -> places.add(name.equals("base") ? base : base + "/envs/" + name));
            reading.scripts
                    .text(reading.pathOf(home + "/.conda/environments.txt", scope))
                    .lines()
                    .filter(line -> line.endsWith("/" + name))
                    .forEach(places::add);
        }
        places.stream()
                .filter(place -> isRoot(reading.pathOf(place, scope), reading.view))
                .findFirst()
                .ifPresentOrElse(
                        place -> activate(scope.absolute(place), reading, scope),
                        () -> reading.findings.unseenPrograms =
                                "it activates a conda environment that is not on this machine");
    }
}
