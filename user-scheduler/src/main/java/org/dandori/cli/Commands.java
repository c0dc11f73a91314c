package org.dandori.cli;

import java.util.List;
import java.util.Optional;

/** Every command. Classes are named as text, so that a run loads only the one that was asked for. */
public final class Commands {
    /** In the order of the help. A name of two words puts the command in a group. */
    private static final List<Entry> ALL = List.of(
            // Jobs

            // Policies

            // Nodes
            new Entry(Section.NODES, "agent", "cli.AgentCommand"),

            // Users

            // The domain

            // Other
            new Entry(Section.OTHER, "version", "cli.VersionCommand"),
            new Entry(Section.OTHER, "help", "cli.HelpCommand"));

    private Commands() {}

    /** Where the help lists a command. */
    public enum Section {
        JOBS("Run work"),
        POLICIES("Plan"),
        NODES("Nodes"),
        USERS("Users"),
        DOMAIN("The domain"),
        OTHER("Other"),
        /** Called by programs, so left out of help and completion. */
        HIDDEN("");

        private final String title;

        Section(String title) {
            this.title = title;
        }

        String title() {
            return title;
        }
    }

    /** @param className below {@code org.dandori} */
    public record Entry(Section section, String name, String className) {
        public Subcommand create() {
            try {
                return Class.forName("org.dandori." + className)
                        .asSubclass(Subcommand.class)
                        .getConstructor()
                        .newInstance();
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("the command '" + name + "' is missing from this build", e);
            }
        }
    }

    public static List<Entry> all() {
        return ALL;
    }

    public static List<Entry> visible() {
        return ALL.stream().filter(entry -> entry.section() != Section.HIDDEN).toList();
    }

    /** The command that these arguments begin with. */
    public static Optional<Entry> find(List<String> arguments) {
        String one = arguments.isEmpty() ? "" : arguments.get(0);
        String two = arguments.size() < 2 ? "" : one + " " + arguments.get(1);
        Entry found = null;
        for (Entry entry : ALL) {
            if (entry.name().equals(two)) {
                return Optional.of(entry);
            }
            if (entry.name().equals(one)) {
                found = entry;
            }
        }
        return Optional.ofNullable(found);
    }

    /** The commands under a first word such as {@code node}. */
    public static List<Entry> group(String word) {
        return visible().stream()
                .filter(entry -> entry.name().startsWith(word + " "))
                .toList();
    }

    /** The first words of all commands. */
    public static List<String> firstWords() {
        return visible().stream()
                .map(entry -> entry.name().split(" ", 2)[0])
                .distinct()
                .toList();
    }
}
