package org.dandori.planning;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.dandori.internal.format.value.Document;
import org.dandori.internal.format.value.Value;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.policy.Node;
import org.dandori.policy.Resources;

/** Reads the description of a domain. Every fault in one is an {@link InputException}. */
public final class DomainFile {
    public static final int MOST_NODES = 100_000;
    public static final int MOST_CPUS = 65_536;

    private static final Pattern BITS = Pattern.compile("([0-9.,]+)\\h*(?i:([kmgt]?))(?:(?i:bits?(?:/s)?)|bps|b/s)");

    private DomainFile() {}

    public static DescribedDomain read(Path file) {
        return from(Document.read(file).only("name", "nodes", "links", "prefetch", "resources"));
    }

    /** The {@code nodes} and {@code links} of a mapping, whose other fields are the caller's business. */
    public static DescribedDomain from(Value domain) {
        Map<String, Node> nodes = new LinkedHashMap<>();
        Map<String, Double> bandwidths = new HashMap<>();
        for (Value entry : domain.get("nodes").items()) {
            entry.only(
                    "name",
                    "count",
                    "speed",
                    "cpus",
                    "memory",
                    "gpus",
                    "group",
                    "bandwidth",
                    "load",
                    "arch",
                    "os",
                    "labels",
                    "containers");
            String name = entry.get("name").text();
            if (name.isBlank()) {
                throw entry.get("name").error("a node needs a name");
            }
            Optional<Integer> count = entry.find("count").map(value -> value.whole(1));
            if (count.orElse(1) > MOST_NODES - nodes.size()) {
                throw entry.error("a domain has at most " + MOST_NODES + " nodes");
            }
            for (int number = 1; number <= count.orElse(1); number++) {
                Node node = node(count.isPresent() ? name + "-" + number : name, entry);
                if (nodes.put(node.name(), node) != null) {
                    throw entry.error("there is already a node named " + Printable.quote(node.name()));
                }
                entry.find("bandwidth").ifPresent(value -> bandwidths.put(node.name(), bandwidth(value)));
            }
        }
        if (nodes.isEmpty()) {
            throw domain.get("nodes").error("a domain needs at least one node");
        }
        Set<String> groups = nodes.values().stream().map(Node::group).collect(Collectors.toCollection(TreeSet::new));
        Map<Set<String>, DescribedDomain.Link> links = new LinkedHashMap<>();
        for (Value entry : domain.find("links").map(Value::items).orElse(List.of())) {
            DescribedDomain.Link link = link(entry, groups);
            if (links.put(Set.of(link.one(), link.other()), link) != null) {
                throw entry.error("these two groups already have a link");
            }
        }
        Map<String, Integer> resources = new HashMap<>();
        domain.find("resources")
                .ifPresent(counts -> counts.fields().forEach((name, count) -> resources.put(name, count.whole(0))));
        return new DescribedDomain(
                        List.copyOf(nodes.values()),
                        bandwidths,
                        List.copyOf(links.values()),
                        domain.find("prefetch").map(Value::flag).orElse(true))
                .withResources(resources);
    }

    /** Bytes a second: a bare number, a size such as {@code 12M} or {@code 12MB/s}, or bits, as in {@code 100 Mbit/s}. */
    public static double bandwidth(Value value) {
        double bytes = value.as(typed -> {
            String text = typed.strip().replaceFirst("(?i)\\h*/\\h*s(ec)?$", "/s");
            if (text.matches(".*[KMGTkmgt]b")) {
                throw new InputException(Printable.quote(typed) + " may be bits or bytes; write " + text + "it/s or "
                        + text.replaceFirst("b$", "B/s"));
            }
            Matcher bits = BITS.matcher(text);
            if (bits.matches()) {
                int power = bits.group(2).isEmpty()
                        ? 0
                        : 1 + "kmgt".indexOf(bits.group(2).toLowerCase(Locale.ROOT));
                return Numbers.parse(bits.group(1)) * Math.pow(1000, power) / 8;
            }
            return text.matches(".*[0-9]")
                    ? Numbers.parse(text)
                    : (double) Sizes.parse(text.replaceFirst("(/s|(?<=B)ps)$", ""));
        });
        return positive(value, bytes);
    }

    private static Node node(String name, Value entry) {
        int cpus = entry.find("cpus").map(value -> value.whole(1)).orElse(1);
        if (cpus > MOST_CPUS) {
            throw entry.get("cpus").error("a node has at most " + MOST_CPUS + " CPUs");
        }
        Resources capacity =
                new Resources(cpus, entry.find("memory").map(Value::size).orElse(Long.MAX_VALUE), 0);
        return new Node(
                        name,
                        entry.find("speed")
                                .map(value -> positive(value, value.number()))
                                .orElse(1.0),
                        capacity,
                        capacity,
                        entry.find("load").map(value -> value.number(0)).orElse(0.0),
                        true,
                        entry.find("group").map(Value::text).orElse(""),
                        entry.find("arch").map(Value::text).orElse(""),
                        entry.find("os").map(Value::text).orElse(""),
                        entry.find("labels").map(Value::names).orElse(List.of()))
                .withGpus(entry.find("gpus").map(DescribedGpus::of).orElse(List.of()))
                .withContainers(
                        entry.find("containers").map(DomainFile::runtimes).orElse(ContainerRuntimes.NAMES));
    }

    private static List<String> runtimes(Value value) {
        List<String> names =
                value.names().stream().filter(name -> !name.equals("none")).toList();
        for (String name : names) {
            if (!ContainerRuntimes.NAMES.contains(name)) {
                throw Value.unknown("runtime", name, value.where(), ContainerRuntimes.NAMES);
            }
        }
        return names;
    }

    private static DescribedDomain.Link link(Value entry, Set<String> groups) {
        Value between = entry.only("between", "bandwidth").get("between");
        List<String> ends = between.names();
        if (ends.size() != 2 || ends.get(0).equals(ends.get(1))) {
            throw between.error("a link joins two different groups");
        }
        for (String end : ends) {
            if (!groups.contains(end)) {
                throw between.error("no node is in the group " + Printable.quote(end) + Nearest.hint(end, groups));
            }
        }
        return new DescribedDomain.Link(ends.get(0), ends.get(1), bandwidth(entry.get("bandwidth")));
    }

    static double positive(Value value, double number) {
        if (number < 1e-9) {
            throw value.error("must be above 0");
        }
        return number;
    }
}
