package org.dandori.agent.upgrade;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.dandori.agent.process.OwnProcess;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Link;
import org.dandori.remote.install.Build;
import org.jspecify.annotations.Nullable;

/** The jars that an agent has fetched or set aside, each under its id, and which of them it is to run. */
public final class BuildFolder {
    private final Path folder;
    private final Path choice;

    /**
     * An upgrade outlasts a restart although it leaves the installed copy as it is: that copy runs the chosen build.
     *
     * @param installed the choice lapses once another build is installed, or the node joins another {@code domain}
     */
    record ChosenBuild(String installed, String domain, List<String> jars) {}

    /** @param state the agent's private folder */
    public BuildFolder(Path state) {
        folder = state.resolve("builds");
        choice = state.resolve("build.json");
    }

    /**
     * Whether the agent may run what the manager sends. Any other agent runs the manager's commands under its own
     * account anyway. One that accepts accounts is root and runs no task as root, so the manager must not pick its code.
     */
    static boolean takesManagersCode(Accept accept) {
        return accept != Accept.ACCOUNTS;
    }

    /** At a start. Does not return if an earlier upgrade has chosen another build than this one. */
    public void runChosen(Accept accept, String domain, Consumer<String> log) throws IOException {
        AgentProgram program = AgentProgram.ofThisProcess().orElse(null);
        if (program == null
                || !Files.exists(choice)
                || Build.running().paths().get(0).startsWith(folder)) {
            return;
        }
        try {
            ChosenBuild chosen = PrivateFiles.read(choice, ChosenBuild.class).orElseThrow();
            if (takesManagersCode(accept)
                    && chosen.domain().equals(domain)
                    && chosen.installed().equals(Build.running().id())) {
                for (String jar : chosen.jars()) {
                    check(jar, fileOf(jar));
                }
                log.accept("running build " + Build.idOf(chosen.jars()) + ", to which the node was upgraded");
                OwnProcess.replace(program.from(classPath(chosen.jars())), Set.of());
            }
        } catch (IOException damaged) {
            log.accept("running the installed build, as the upgraded one cannot be run: " + damaged.getMessage());
        }
        Files.delete(choice);
    }

    /** At a start, when no task can be using them. */
    public void removeUnused() throws IOException {
        for (Path file : Files.isDirectory(folder) ? Disk.children(folder) : List.<Path>of()) {
            if (!Build.running().paths().contains(file)) {
                Files.delete(file);
            }
        }
    }

    /** What to choose once the build of these jars has joined; null if that is the installed one. */
    @Nullable
    ChosenBuild choiceOf(List<String> jars, String domain) throws IOException {
        String installed = PrivateFiles.read(choice, ChosenBuild.class)
                .map(ChosenBuild::installed)
                .orElse(Build.running().id());
        return installed.equals(Build.idOf(jars)) ? null : new ChosenBuild(installed, domain, jars);
    }

    void choose(@Nullable ChosenBuild chosen) throws IOException {
        if (chosen == null) {
            Files.deleteIfExists(choice);
        } else {
            PrivateFiles.write(choice, chosen);
        }
    }

    /** Keeps the running build to go back to, whatever has become of its own files, and returns its class path. */
    List<String> keepRunning() throws IOException {
        Build running = Build.running();
        for (String jar : running.jars()) {
            add(jar, out -> running.write(jar, out));
        }
        return classPath(running.jars());
    }

    /** Does nothing if the jar is here. */
    void add(String jar, Link.Source source) throws IOException {
        if (Files.exists(fileOf(jar))) {
            return;
        }
        PrivateFiles.replace(fileOf(jar), PrivateFiles.folder(folder), draft -> {
            try (FileOutputStream out = new FileOutputStream(draft.toFile())) {
                source.writeTo(out);
                out.getFD().sync();
            }
            check(jar, draft);
        });
    }

    private static void check(String jar, Path file) throws IOException {
        if (!Build.idOfJar(file).equals(jar)) {
            throw new IOException("the jar " + jar + " does not hold what it should");
        }
    }

    List<String> classPath(List<String> jars) throws IOException {
        List<String> files = new ArrayList<>();
        for (String jar : jars) {
            files.add(fileOf(jar).toString());
        }
        return files;
    }

    private Path fileOf(String jar) throws IOException {
        if (!jar.matches("[0-9a-f]{16,64}")) {
            throw new IOException(Printable.quote(jar) + " is no jar's id");
        }
        return folder.resolve(jar + ".jar");
    }
}
