package org.dandori.remote.install;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.internal.text.Sizes;
import org.dandori.remote.login.Shell;
import org.dandori.remote.login.SshException;

/** One account on one machine, as a place to install to. */
public final class InstallTarget {
    /** Hosts that share a home take turns, so that the second finds everything there. */
    private static final Map<String, Object> FOLDER_LOCKS = new ConcurrentHashMap<>();

    private final Script script;
    private final Script.Answers survey;

    private InstallTarget(Script script, Script.Answers survey) {
        this.script = script;
        this.survey = survey;
    }

    /**
     * Looks, and changes nothing.
     *
     * @param system install for the whole machine, the shell being root's
     */
    public static InstallTarget survey(Shell shell, boolean system) throws IOException {
        Script script = new Script(shell, system);
        Script.Answers survey = script.call("it cannot run a shell script", "survey");
        if (!survey.one("base").startsWith("/")) {
            throw new SshException(
                    "it did not run the command it was given; does the account have a shell and a home?");
        }
        return new InstallTarget(script, survey);
    }

    /** The machine's own name up to its first dot. */
    public String host() {
        return survey.one("host").split("\\.", 2)[0].replaceAll("[^\\w-]", "-");
    }

    /** Equal for two sites only if they are one account on one running machine. */
    public String identity() {
        return survey.one("machine") + " " + survey.one("base");
    }

    /** The services installed in this account's folder, those of hosts that share it included. */
    public List<ServiceFolder> slots() {
        return survey.all("slot").stream()
                .map(line -> line.split(" ", 5))
                .filter(words -> words.length == 5)
                .map(words -> new ServiceFolder(
                        this,
                        words[0],
                        new ServiceFolder.Purpose(words[2], words[3], words[4]),
                        words[1].equals("running")))
                .toList();
    }

    /** The folder for a service, made if need be; under the given name unless another domain's has that. */
    public ServiceFolder claim(ServiceFolder.Purpose purpose, String name) throws IOException {
        for (ServiceFolder slot : slots()) {
            if (slot.purpose().equals(purpose)) {
                return slot;
            }
        }
        String about = String.join(" ", purpose.role(), purpose.domain(), purpose.name());
        String call = Script.line("claim", about, name, name + "-" + Integer.toHexString(about.hashCode()));
        return new ServiceFolder(this, script.call("cannot install", call).one("slot"), purpose, false);
    }

    /** The program as it lies on a site. */
    public record Program(String java, boolean ownJava, List<String> jars, String mainClass) {}

    /** Uploads what the site lacks of the release, a Java runtime included. */
    public Program upload(Release release, Release.Part part, Consumer<String> progress) throws IOException {
        boolean fits = Release.runtimeFits(survey.one("platform"));
        boolean needsJava = survey.one("java").isEmpty() || (fits && part == Release.Part.AGENT_WITH_JAVA);
        if (needsJava && !fits) {
            throw new SshException("it has no Java 17 or later, and this machine's (" + Release.platform()
                    + ") does not run on " + Printable.line(survey.one("platform")) + "; install one there");
        }
        String lib = base() + "/lib/";
        List<Artifact> jars = release.jars(part);
        List<String> names = new ArrayList<>(jars.stream().map(Artifact::name).toList());
        String mark = script.call("cannot write to " + base(), "prepare " + UUID.randomUUID())
                .one("mark");
        synchronized (FOLDER_LOCKS.computeIfAbsent(mark, key -> new Object())) {
            List<String> missing = missing(names);
            send(jars.stream().filter(jar -> missing.contains(jar.name())).toList(), "the program", progress);
            if (needsJava && !missing(List.of(release.runtimeName())).isEmpty()) {
                progress.accept("packing Java");
                send(List.of(release.runtime()), "Java", progress);
            }
        }
        String java = needsJava ? lib + release.runtimeName() + "/bin/java" : survey.one("java");
        if (needsJava) {
            Shell.Result trial = script.shell().run(Script.line(java, "-version"));
            if (trial.exit() != 0 && !survey.one("java").isEmpty()) {
                return upload(release, Release.Part.AGENT, progress);
            }
            trial.orFail("it has no Java 17 or later, and this machine's does not run there");
        }
        return new Program(
                java, !needsJava, names.stream().map(name -> lib + name).toList(), release.mainClass());
    }

    private List<String> missing(List<String> names) throws IOException {
        return script.call("cannot read " + base(), "missing " + ShellWords.join(names))
                .all("missing");
    }

    private void send(List<Artifact> pieces, String what, Consumer<String> progress) throws IOException {
        long size = 0;
        for (Artifact piece : pieces) {
            size += piece.size();
        }
        if (pieces.isEmpty()) {
            return;
        }
        long total = size;
        AtomicLong sent = new AtomicLong();
        String names = pieces.stream().map(Artifact::name).collect(Collectors.joining(" "));
        script.call(
                "cannot upload " + what + " (" + Sizes.format(total) + ") to " + base(), "receive " + names, out -> {
                    Tar tar = new Tar(
                            out,
                            count -> progress.accept(
                                    "uploading " + what + " " + 100 * sent.addAndGet(count) / total + "%"));
                    for (Artifact piece : pieces) {
                        piece.writeTo(tar);
                    }
                    tar.finish("complete");
                });
    }

    /** Replaces the line of the account's authorized_keys that carries the tag; an empty line removes it. */
    public void authorize(String tag, String line) throws IOException {
        script.call("cannot change ~/.ssh/authorized_keys", Script.line("authorize", tag, line));
    }

    Script script() {
        return script;
    }

    String base() {
        return survey.one("base");
    }

    String fact(String key) {
        return survey.one(key);
    }
}
