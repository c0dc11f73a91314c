package org.dandori.internal.format.dagman;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.format.dagman.CondorLines.Line;
import org.dandori.internal.format.table.TableDraft;
import org.dandori.internal.format.value.Limits;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;

/** The nodes of one DAG file, with those of the files it includes and splices. */
public final class DagGraph {
    private static final List<String> DECLARATIONS =
            List.of("JOB", "NODE", "FINAL", "SUBDAG", "SPLICE", "INCLUDE", "SUBMIT-DESCRIPTION");
    private static final List<String> SETTINGS =
            List.of("PARENT", "VARS", "RETRY", "PRIORITY", "SCRIPT", "PRE_SKIP", "DONE");
    private static final List<String> NOT_HONOURED = List.of(
            "ABORT-DAG-ON",
            "CATEGORY",
            "MAXJOBS",
            "CONFIG",
            "DOT",
            "ENV",
            "JOBSTATE_LOG",
            "NODE_STATUS_FILE",
            "SAVE_POINT_FILE",
            "SET_JOB_ATTR");
    private static final List<String> REFUSED =
            List.of("SERVICE", "PROVISIONER", "CONNECT", "PIN_IN", "PIN_OUT", "REJECT", "DATA");
    private static final Pattern VARIABLE = Pattern.compile("\\s*+([+\\w.]++)\\s*+=\\s*+\"((?:[^\"\\\\]++|\\\\.)*+)\"");
    private static final Pattern DECLARATION = Pattern.compile(
            "(?i)\\s*+((JOB|NODE|SPLICE|SUBDAG)\\s++\\S++\\s++\\S|INCLUDE\\s++\\S++$|SUBMIT-DESCRIPTION\\s)");

    /** The nodes that stand for a name as a child, and as a parent: for a splice, its first and its last. */
    private record Ends(List<DagNode> first, List<DagNode> last, Line line) {}

    private final TableDraft draft;
    private final DagFiles files;
    private final List<DagNode> all;
    private final String prefix;
    private final Path folder;
    private final Map<String, Ends> named = new HashMap<>();
    private final Map<String, DagNode> own = new LinkedHashMap<>();
    private final Map<String, List<Line>> descriptions = new HashMap<>();
    private final List<Line> settings = new ArrayList<>();
    private final List<DagNode> finals = new ArrayList<>();

    private DagGraph(TableDraft draft, DagFiles files, List<DagNode> all, String prefix, Path folder) {
        this.draft = draft;
        this.files = files;
        this.all = all;
        this.prefix = prefix;
        this.folder = folder;
    }

    static List<DagNode> read(Source source, TableDraft draft, DagFiles files) {
        List<DagNode> all = new ArrayList<>();
        new DagGraph(draft, files, all, "", Path.of("")).read(CondorLines.read(source), 0);
        return all;
    }

    public static boolean declaresNode(String line) {
        return DECLARATION.matcher(line).lookingAt();
    }

    /** Nodes are declared first, since a command may name one that comes later in the file. */
    private void read(List<Line> lines, int depth) {
        int start = all.size();
        declare(lines, depth);
        own.values().stream()
                .filter(node -> node.inline == null)
                .forEach(node -> node.inline = descriptions.get(node.file));
        for (Line line : settings) {
            try {
                apply(line);
            } catch (InputException e) {
                throw e.at(line.where(), keyword(line));
            }
        }
        for (DagNode last : finals) {
            link(
                    all.subList(start, all.size()).stream()
                            .filter(node -> !node.hasChildren && node != last)
                            .toList(),
                    List.of(last),
                    last.line);
        }
    }

    private void declare(List<Line> lines, int depth) {
        for (Iterator<Line> rest = lines.iterator(); rest.hasNext(); ) {
            Line line = rest.next();
            draft.grow(line.text().length(), line.where());
            if (depth > Limits.NESTING) {
                throw Limits.exceeded(line.where(), "files include each other too deeply", Limits.NESTING);
            }
            String keyword = keyword(line);
            switch (keyword) {
                case "JOB", "NODE", "FINAL" -> node(line, 1, rest);
                case "SUBDAG" -> node(line, 2, rest);
                case "SPLICE" -> splice(line, depth);
                case "INCLUDE" -> declare(files.lines(folder.resolve(word(line, 1, "a file")), line), depth + 1);
                case "SUBMIT-DESCRIPTION" -> descriptions.put(word(line, 1, "a name"), block(line, 2, rest));
                default -> other(keyword, line);
            }
        }
    }

    private void other(String keyword, Line line) {
        if (SETTINGS.contains(keyword)) {
            settings.add(line);
        } else if (NOT_HONOURED.contains(keyword)) {
            draft.warn(line.where(), keyword + " is not honoured");
        } else if (REFUSED.contains(keyword)) {
            throw line.error(keyword + " cannot be honoured");
        } else {
            List<String> known = new ArrayList<>(DECLARATIONS);
            known.addAll(SETTINGS);
            known.addAll(NOT_HONOURED);
            throw line.error("unknown command " + Printable.quote(line.words().get(0)) + Nearest.hint(keyword, known));
        }
    }

    private void node(Line line, int nameAt, Iterator<Line> rest) {
        String name = word(line, nameAt, "a node's name");
        String file = word(line, nameAt + 1, "a file");
        boolean isInline = file.equals("{") || file.startsWith("@=");
        List<Line> inline = isInline ? block(line, nameAt + 1, rest) : null;
        List<String> options =
                new ArrayList<>(line.words().subList(nameAt + 2, line.words().size()));
        if (inline != null) {
            Line closing = inline.remove(inline.size() - 1);
            options.addAll(closing.words().subList(1, closing.words().size()));
        }
        DagNode node = new DagNode(prefix + name, line, folder(options, line), file, nameAt == 2);
        node.inline = inline;
        for (String option : options) {
            switch (option.toUpperCase(Locale.ROOT)) {
                case "NOOP" -> node.noop = true;
                case "DONE" -> node.done = true;
                default -> throw line.error("expected DIR, NOOP or DONE but found " + Printable.quote(option));
            }
        }
        if (all.size() >= Limits.TASKS) {
            throw Limits.exceeded(line.where(), "too many nodes", Limits.TASKS);
        }
        name(name, new Ends(List.of(node), List.of(node), line));
        own.put(name, node);
        all.add(node);
        node.number = all.size();
        if (keyword(line).equals("FINAL")) {
            draft.warn(line.where(), "FINAL runs last, but only if every other node succeeds");
            finals.add(node);
        }
    }

    /** The lines of a description in braces or after {@code @=TAG}, and last the line that closes it. */
    private static List<Line> block(Line line, int openerAt, Iterator<Line> rest) {
        String opener = word(line, openerAt, "{");
        String closer = opener.startsWith("@=") ? "@" + opener.substring(2) : "}";
        List<Line> block = new ArrayList<>();
        while (rest.hasNext()) {
            block.add(rest.next());
            if (block.get(block.size() - 1).words().get(0).equals(closer)) {
                return keyword(line).equals("SUBMIT-DESCRIPTION") ? block.subList(0, block.size() - 1) : block;
            }
        }
        throw line.error("no line closes this description with " + Printable.quote(closer));
    }

    private void splice(Line line, int depth) {
        String name = word(line, 1, "a splice's name");
        String file = word(line, 2, "a file");
        List<String> options =
                new ArrayList<>(line.words().subList(3, line.words().size()));
        Path place = folder(options, line);
        if (!options.isEmpty()) {
            throw line.error("expected DIR but found " + Printable.quote(options.get(0)));
        }
        int start = all.size();
        draft.grow((long) prefix.length() + name.length(), line.where());
        new DagGraph(draft, files, all, prefix + name + "+", place)
                .read(files.lines(place.resolve(file), line), depth + 1);
        List<DagNode> inner = all.subList(start, all.size());
        if (inner.isEmpty()) {
            throw line.error("the splice has no nodes");
        }
        name(
                name,
                new Ends(
                        inner.stream().filter(node -> node.parents.isEmpty()).toList(),
                        inner.stream().filter(node -> !node.hasChildren).toList(),
                        line));
    }

    /** Takes {@code DIR folder} out of the options. */
    private Path folder(List<String> options, Line line) {
        for (int i = 0; i < options.size(); i++) {
            if (options.get(i).equalsIgnoreCase("DIR")) {
                if (i + 1 == options.size()) {
                    throw line.error("DIR needs a folder");
                }
                options.remove(i);
                return folder.resolve(options.remove(i)).normalize();
            }
        }
        return folder;
    }

    private void name(String name, Ends ends) {
        if (prefix.length() + name.length() > Limits.ID_LENGTH) {
            throw Limits.exceeded(ends.line().where(), "too many characters in a name", Limits.ID_LENGTH);
        }
        Ends earlier = named.putIfAbsent(name, ends);
        if (earlier != null) {
            throw ends.line()
                    .error("the name " + Printable.quote(name) + " is repeated; it is first in "
                            + earlier.line().where());
        }
    }

    private void apply(Line line) {
        switch (keyword(line)) {
            case "PARENT" -> dependencies(line);
            case "VARS" -> variables(line);
            case "SCRIPT" -> script(line);
            case "DONE" -> each(line, 1, node -> node.done = true);
            case "PRIORITY" -> each(line, 1, node -> node.priority = Numbers.parse(line.after(2)));
            case "PRE_SKIP" -> each(line, 1, node -> node.preSkip = Numbers.parseWhole(line.after(2), 1));
            default -> {
                int retries = Numbers.parseWhole(word(line, 2, "a number"), 0);
                each(line, 1, node -> node.retries = retries);
                if (!line.after(3).isEmpty()) {
                    draft.warn(
                            line.where(),
                            Printable.quote(line.after(3)) + " is not honoured: every failure is retried");
                }
            }
        }
    }

    private void dependencies(Line line) {
        List<DagNode> parents = new ArrayList<>();
        List<DagNode> children = new ArrayList<>();
        boolean pastChild = false;
        for (String name : line.after(1).split("\\s+", -1)) {
            if (name.equalsIgnoreCase("CHILD")) {
                pastChild = true;
            } else {
                List<DagNode> nodes =
                        pastChild ? ends(name).first() : ends(name).last();
                draft.grow(nodes.size(), line.where());
                (pastChild ? children : parents).addAll(nodes);
            }
        }
        if (!pastChild || children.isEmpty() || parents.isEmpty()) {
            throw line.error("write PARENT NAME... CHILD NAME...");
        }
        link(parents, children, line);
    }

    private void link(List<DagNode> parents, List<DagNode> children, Line line) {
        draft.reserveDependencies((long) parents.size() * children.size(), line.where());
        parents.forEach(parent -> parent.hasChildren = true);
        children.forEach(child -> child.parents.addAll(parents));
    }

    private void variables(Line line) {
        String mode = word(line, 2, "name=\"value\"").toUpperCase(Locale.ROOT);
        String text = line.after(mode.equals("APPEND") || mode.equals("PREPEND") ? 3 : 2);
        Matcher variable = VARIABLE.matcher(text);
        List<DagNode.Variable> variables = new ArrayList<>();
        for (int at = 0; at < text.length(); at = variable.end()) {
            if (!variable.region(at, text.length()).lookingAt()) {
                throw line.error("expected name=\"value\" but found "
                        + Printable.quote(text.substring(at).strip()));
            }
            String value = variable.group(2).replaceAll("\\\\([\"\\\\])", "$1");
            variables.add(new DagNode.Variable(
                    new SubmitMacros.Setting(variable.group(1), value, line.where(), null), mode.equals("APPEND")));
        }
        each(line, 1, node -> node.variables.addAll(variables));
    }

    private void script(Line line) {
        int at = 1;
        while (word(line, at, "PRE or POST").matches("(?i)DEFER|DEBUG")) {
            draft.warn(line.where(), "a script's " + line.words().get(at) + " is not honoured");
            at += 3;
        }
        word(line, at + 2, "a node and a script");
        Line script = new Line(line.after(at + 2), line.where());
        switch (line.words().get(at).toUpperCase(Locale.ROOT)) {
            case "PRE" -> each(line, at + 1, node -> node.pre = script);
            case "POST" -> each(line, at + 1, node -> node.post = script);
            case "HOLD" -> draft.warn(line.where(), "a HOLD script is not honoured: tasks are never held");
            default ->
                throw line.error("expected PRE or POST but found "
                        + Printable.quote(line.words().get(at)));
        }
    }

    /** Applies a command to the node named by one of its words, or to ALL_NODES. */
    private void each(Line line, int nameAt, Consumer<DagNode> command) {
        String name = word(line, nameAt, "a node's name");
        if (name.equalsIgnoreCase("ALL_NODES")) {
            draft.grow((long) own.size() * line.text().length(), line.where());
            own.values().stream().filter(node -> !finals.contains(node)).forEach(command);
        } else if (own.containsKey(name)) {
            command.accept(own.get(name));
        } else {
            ends(name);
            throw line.error(keyword(line) + " cannot apply to a splice");
        }
    }

    private Ends ends(String name) {
        Ends ends = named.get(name);
        if (ends == null) {
            throw new InputException("unknown node " + Printable.quote(name) + Nearest.hint(name, own.keySet()));
        }
        return ends;
    }

    private static String keyword(Line line) {
        return line.text().split("\\s", 2)[0].toUpperCase(Locale.ROOT);
    }

    private static String word(Line line, int index, String expected) {
        String rest = line.after(index);
        if (rest.isEmpty()) {
            throw line.error(keyword(line) + " needs " + expected);
        }
        return rest.split("\\s", 2)[0];
    }
}
