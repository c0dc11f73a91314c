package org.dandori.remote.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.dandori.remote.login.Destination;

/** The machines to add: from the command line, and from host files of Open MPI, MPICH and GNU parallel. */
public final class HostList {
    /** A machine, and how many of its CPUs to use; all, where none is given. */
    public record Host(Destination destination, OptionalInt cpus) {}

    private static final int LARGEST_FILE = 1 << 22;
    /** More is likelier to be a port, as it would be on the command line. */
    private static final int MOST_CPUS_AFTER_COLON = 1024;

    private static final Pattern COUNT_FIRST = Pattern.compile("(\\d+)/(.*)");
    private static final Pattern COUNT_LAST = Pattern.compile("([^:]+|.*]):(-?[\\d.]+)");

    private final Map<String, Host> hosts = new LinkedHashMap<>();
    private final List<String> remarks = new ArrayList<>();

    public List<Host> hosts() {
        return List.copyOf(hosts.values());
    }

    /** What the files held that adds no node. */
    public List<String> remarks() {
        return List.copyOf(remarks);
    }

    /** Adds {@code [USER@]HOST[:PORT]}. */
    public void add(String argument) {
        Destination destination = Destination.parse(argument);
        hosts.putIfAbsent(key(destination), new Host(destination, OptionalInt.empty()));
    }

    public void addFile(Path file) {
        Location whole = Location.of(file.toString());
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(LARGEST_FILE + 1);
        } catch (IOException e) {
            throw new InputException(whole, e instanceof NoSuchFileException ? "no such file" : "cannot be read");
        }
        if (bytes.length > LARGEST_FILE) {
            throw new InputException(whole, "a host file may hold at most 4 MB");
        }
        String text = new String(bytes, UTF_8);
        if (text.indexOf('\0') >= 0) {
            throw new InputException(whole, "this is not UTF-8 text; save it as UTF-8");
        }
        Map<String, Host> found = new LinkedHashMap<>();
        List<String> lines =
                text.replaceAll("\\p{Cf}", "").replaceAll("\\h", " ").lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            Location where = new Location(file.toString(), i + 1);
            String line = lines.get(i).split("#", 2)[0].strip();
            try {
                if (line.matches("(\\d+/)?:")) {
                    remarks.add(where + ": ':' is this machine, which needs no adding");
                } else if (line.matches("\\[[^:]*]")) {
                    throw new InputException(
                            Printable.quote(line) + " looks like a heading; put # before it, and list only hosts");
                } else if (!line.isEmpty()) {
                    Host host = read(line);
                    if (line.matches("[^:]+: *22")) {
                        remarks.add(where + ": ':22' is taken for 22 CPUs; a port is written port=22");
                    }
                    found.merge(key(host.destination()), host, HostList::repeat);
                }
            } catch (InputException e) {
                throw e.at(where);
            }
        }
        if (found.isEmpty()) {
            throw new InputException(whole, "it names no host");
        }
        hosts.putAll(found);
    }

    private static String key(Destination destination) {
        return new Destination(destination.user(), destination.host().toLowerCase(Locale.ROOT), destination.port())
                .toString();
    }

    // MPI and the batch systems list a host once for each of its slots.
    private static Host repeat(Host earlier, Host later) {
        long cpus = (long) earlier.cpus().orElse(1) + later.cpus().orElse(1);
        return new Host(earlier.destination(), OptionalInt.of((int) Math.min(cpus, Integer.MAX_VALUE)));
    }

    private static Host read(String line) {
        List<String> words = List.of(String.join(" ", line.split("\\s+", -1))
                .replaceAll(" ?([=/]) ?", "$1")
                .replaceAll(" ?: ?(?=\\d+$)", ":")
                .split(" ", -1));
        String name = words.get(0);
        List<String> counts = new ArrayList<>();
        Matcher first = COUNT_FIRST.matcher(name);
        Matcher last = COUNT_LAST.matcher(name);
        if (first.matches()) {
            counts.add(first.group(1));
            name = first.group(2);
        } else if (last.matches()) {
            counts.add(last.group(2));
            name = last.group(1);
            if (count(last.group(2)) > MOST_CPUS_AFTER_COLON) {
                throw new InputException("in a host file :N counts CPUs; write port=" + last.group(2)
                        + " for a port, or slots=" + last.group(2) + " for so many CPUs");
            }
        }
        if (name.equals("ssh") && words.size() > 1) {
            throw new InputException("a line cannot hold an ssh command; put its options in the ssh configuration");
        }
        Destination destination = Destination.parse(name);
        OptionalInt most = OptionalInt.empty();
        for (String word : words.subList(1, words.size())) {
            String[] pair = word.split("=", 2);
            switch (pair.length == 2 ? pair[0].toLowerCase(Locale.ROOT).replace('-', '_') : "") {
                case "slots", "cpu", "cpus", "count" -> counts.add(pair[1]);
                case "max_slots" -> most = OptionalInt.of(count(pair[1]));
                case "ifhn", "binding" -> {
                    // MPICH's own settings, which say nothing about the node.
                }
                case "port" ->
                    destination = Destination.parse(
                            new Destination(destination.user(), destination.host(), count(pair[1])).toString());
                case "user", "username" ->
                    destination = Destination.parse(
                            new Destination(pair[1], destination.host(), destination.port()).toString());
                default ->
                    throw new InputException(Printable.quote(word) + " is not understood after " + Printable.quote(name)
                            + "; write one host a line, as HOST, HOST slots=N, HOST:N or N/HOST");
            }
        }
        if (counts.size() > 1) {
            throw new InputException("the number of CPUs is given twice (a port is written port=N)");
        }
        return new Host(destination, counts.isEmpty() ? most : OptionalInt.of(count(counts.get(0))));
    }

    private static int count(String text) {
        return Numbers.parseWhole(text, 1);
    }
}
