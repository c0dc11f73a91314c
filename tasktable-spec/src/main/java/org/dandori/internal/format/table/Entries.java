package org.dandori.internal.format.table;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.dandori.internal.format.value.Value;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.shell.Outline;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.table.Command;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** Turns a table's entries into tasks: defaults applied and {@code each} expanded. */
public final class Entries {
    private static final Command UNSET = new Command.Shell("unset");

    private final TableDraft draft;
    private final FieldParser parser;
    private final ShellChoice shells;
    private final IneffectiveSettings surprises;
    private final Map<TaskField, Consumer<Task.Builder>> parsedDefaults = new EnumMap<>(TaskField.class);
    private Map<TaskField, Value> defaults = Map.of();

    public Entries(TableDraft draft, Map<String, String> environment) {
        this.draft = draft;
        this.parser = new FieldParser(environment);
        shells = new ShellChoice(draft.folder(), environment);
        surprises = new IneffectiveSettings(draft, environment);
    }

    /** An entry's fields, less those left empty. */
    public static Map<TaskField, Value> fields(Value entry) {
        Map<TaskField, Value> fields = new EnumMap<>(TaskField.class);
        entry.fields().forEach((key, value) -> {
            TaskField field = TaskField.named(key, value.where());
            boolean isName = field == TaskField.ID && value.form() == Value.Form.NULL_WORD;
            if ((isName || !value.isEmpty()) && fields.put(field, value) != null) {
                throw new InputException(value.where(), "the field '" + field.key() + "' is repeated");
            }
        });
        return fields;
    }

    public void defaults(Value entry) {
        defaults = fields(entry);
        PlaceholderFiller none = new PlaceholderFiller(Variants.ONE, unused -> {});
        defaults.forEach((field, value) -> {
            if (field != TaskField.EACH && !mayHavePlaceholder(value)) {
                parsedDefaults.put(field, parser.parse(field, value, none, Task.DEFAULT_SHELL));
            }
        });
    }

    public void add(Map<TaskField, Value> own, Location where) {
        Value each = own.getOrDefault(TaskField.EACH, defaults.get(TaskField.EACH));
        if (each == null) {
            add(own, where, Variants.ONE);
            return;
        }
        PlaceholderFiller filler =
                add(own, where, Each.read(each, Each.mentionsIn(merged(own).values()), draft));
        for (String name : each.fields().keySet()) {
            Value values = each.get(name);
            if (!values.isMap()
                    && values.texts().size() == 1
                    && values.texts().get(0).matches("\\d+-\\d+")) {
                String text = values.texts().get(0);
                draft.warn(
                        where,
                        "each takes " + text + " as one value of '" + name + "'; for a range write {range: " + text
                                + "}, or in a CSV cell every number");
            }
            if (!filler.used(name)) {
                draft.warn(
                        each.where(), "each declares " + Printable.quote(name) + " but no field uses {" + name + "}");
            }
        }
    }

    /** Adds a task for each variant, and returns what filled them in. */
    public PlaceholderFiller add(Map<TaskField, Value> own, Location where, Variants swept) {
        if (!own.containsKey(TaskField.RUN) && !defaults.containsKey(TaskField.RUN)) {
            throw new InputException(where, "this task has no 'run'");
        }
        Task.Builder builder = Task.builder("", UNSET);
        Map<TaskField, Value> fields = merged(own);
        Parameters parameters = draft.parameters();
        Variants variants = parameters.isEmpty()
                ? swept
                : Variants.product(List.of(swept, parameters.among(Each.mentionsIn(fields.values()))), where);
        long weight = 0;
        for (Value value : fields.values()) {
            weight += value.weight();
        }
        draft.reserve(variants.count(), weight, where);

        PlaceholderFiller filler = new PlaceholderFiller(variants, more -> draft.grow(more, where));
        Map<TaskField, Value> typed = new EnumMap<>(fields);
        Value shellField = fields.get(TaskField.SHELL);
        boolean numbered = !fields.containsKey(TaskField.ID);
        NumberedModel model = null;
        String usualShell = Task.DEFAULT_SHELL;
        int index = 0;
        try {
            for (; index < variants.count(); index++) {
                filler.select(index);
                if (model != null) {
                    if (addLike(model, fields, filler, usualShell, variants.sweptTexts(index), where)) {
                        continue;
                    }
                    model = null;
                }
                builder.values(variants.sweptValues(index));
                String shell = shellField == null
                        ? Task.DEFAULT_SHELL
                        : filler.text(shellField).text();
                if (numbered) {
                    builder.id(Integer.toString(draft.size() + 1));
                }
                // A field without placeholders is parsed for the first variant and stays in the builder.
                fields.entrySet().removeIf(entry -> {
                    TaskField field = entry.getKey();
                    long before = filler.fills();
                    Consumer<Task.Builder> setting = own.containsKey(field) ? null : parsedDefaults.get(field);
                    if (setting == null) {
                        setting = parser.parse(field, entry.getValue(), filler, shell);
                    }
                    setting.accept(builder);
                    return filler.fills() == before;
                });
                Task built = builder.build();

                if (built.tty()) {
                    refuseSecondStart(built, typed.get(TaskField.MIGRATE), filler, where);
                }
                Task task = built;
                if (typed.containsKey(TaskField.AFTER) && !task.afterAny().isEmpty()) {
                    task = preferAfter(
                            task,
                            parser.parse(
                                    TaskField.AFTER,
                                    Objects.requireNonNull(typed.get(TaskField.AFTER)),
                                    filler,
                                    shell));
                }
                Task finished = withShell(complete(task, own.keySet(), where), typed.keySet(), where);
                draft.add(finished, where);
                // By now the fields that are left are those that vary.
                if (index % AlikeTasks.SIZE == 0
                        && variants.count() >= AlikeTasks.SIZE
                        && (numbered || fields.containsKey(TaskField.ID))
                        && EnumSet.of(TaskField.ID, TaskField.RUN).containsAll(fields.keySet())) {
                    model = NumberedModel.of(built, finished);
                    usualShell = shell;
                }
            }
        } catch (InputException e) {
            String row = variants.rows().apply(index);
            throw row.isEmpty() ? e : e.noting("for " + row);
        }
        StrayPlaceholders.look(draft, typed, variants.values().keySet(), where);
        return filler;
    }

    /** False if the model does not stand for this variant. */
    private boolean addLike(
            NumberedModel model,
            Map<TaskField, Value> varying,
            PlaceholderFiller filler,
            String shell,
            List<String> values,
            Location where) {
        Value id = varying.get(TaskField.ID);
        Value run = varying.get(TaskField.RUN);
        String ownId = id == null ? Integer.toString(draft.size() + 1) : FieldParser.id(filler.text(id));
        Command ownRun = run == null
                ? model.finished().run()
                : FieldParser.command(run, filler, shell, UnaryOperator.identity());
        if (!model.standsFor(ownRun)) {
            return false;
        }
        draft.addLike(model.finished(), ownId, ownRun, values, where);
        return true;
    }

    private static void refuseSecondStart(
            Task task, @Nullable Value migrate, PlaceholderFiller filler, Location where) {
        boolean moves = migrate != null && filler.text(migrate).choice(Migrate.class) != Migrate.NEVER;
        if (moves || task.retries() > 0 || task.repeatable()) {
            throw new InputException(
                    where,
                    "a task with a terminal never starts a second time, so it cannot "
                            + (moves
                                    ? "have a 'migrate' other than never"
                                    : task.repeatable() ? "be repeatable" : "have retries"));
        }
    }

    /** With the defaults, and without {@code each}. */
    private Map<TaskField, Value> merged(Map<TaskField, Value> own) {
        Map<TaskField, Value> fields = new EnumMap<>(TaskField.class);
        fields.putAll(defaults);
        own.forEach((field, value) -> fields.merge(field, value, (usual, given) -> override(field, usual, given)));
        fields.remove(TaskField.EACH);
        return fields;
    }

    private Task withShell(Task task, Set<TaskField> given, Location where) {
        Outline run = Outline.of(task.run());
        Outline setup = Outline.of(task.setup());
        surprises.look(task, run, setup, given, where);
        return shells.apply(task, run, setup, given.contains(TaskField.SHELL), where);
    }

    /** A task that both fields name must succeed. */
    private static Task preferAfter(Task task, Consumer<Task.Builder> after) {
        Task.Builder strict = task.toBuilder().afterAny(List.of());
        after.accept(strict);
        Set<String> named = Set.copyOf(strict.build().after());
        return strict.afterAny(task.afterAny().stream()
                        .filter(name -> !named.contains(name))
                        .toList())
                .build();
    }

    private Task complete(Task task, Set<TaskField> own, Location where) {
        if (task.memoryMax() > 0 && (task.memory() == 0 || task.memory() > task.memoryMax())) {
            throw new InputException(
                    where,
                    task.memory() == 0
                            ? "memoryMax needs 'memory', the amount to begin with"
                            : "memoryMax, " + Sizes.format(task.memoryMax()) + ", is less than memory, "
                                    + Sizes.format(task.memory()));
        }
        if (!task.image().isEmpty() && task.migrate() == Migrate.SNAPSHOT) {
            throw new InputException(
                    where, "no snapshot can be taken of a task in an image; use 'migrate: checkpoint'");
        }
        if (task.repeatable() && task.migrate() == Migrate.NEVER) {
            throw new InputException(where, "a task cannot be repeatable with 'migrate: never', which forbids a copy");
        }
        if (task.checkpointEvery() > 0 && task.migrate() != Migrate.CHECKPOINT && task.migrate() != Migrate.SNAPSHOT) {
            throw new InputException(where, "checkpointEvery needs 'migrate: checkpoint' or 'migrate: snapshot'");
        }
        Task.Builder complete = task.toBuilder();
        if (task.kind().isEmpty()) {
            complete.kind(parser.share(DefaultKind.name(task.run())));
        }
        // With 'after: prepare' among the defaults, prepare does not wait for itself.
        if (!task.after().isEmpty()) {
            complete.after(own.contains(TaskField.AFTER) ? task.afterSuccess() : withoutSelf(task, task.afterSuccess()))
                    .afterAny(own.contains(TaskField.AFTER_ANY) ? task.afterAny() : withoutSelf(task, task.afterAny()));
        }
        return complete.build();
    }

    private List<String> withoutSelf(Task task, List<String> names) {
        return parser.share(List.copyOf(names.stream()
                .filter(name -> !Globs.unescape(name).equals(task.id()))
                .toList()));
    }

    /** A task's mapping adds to the default one; any other value replaces the default. */
    private static Value override(TaskField field, Value usual, Value given) {
        if (field.shape() != TaskField.Shape.MAP || field == TaskField.EACH) {
            return given;
        }
        Map<String, Value> merged = new LinkedHashMap<>(FieldParser.pairs(usual));
        merged.putAll(FieldParser.pairs(given));
        return Value.map(given.where(), field.key(), merged);
    }

    private static boolean mayHavePlaceholder(Value value) {
        if (value.isMap()) {
            return value.fields().entrySet().stream()
                    .anyMatch(field -> field.getKey().contains("{") || hasBrace(field.getValue()));
        }
        return hasBrace(value);
    }

    static boolean hasBrace(Value value) {
        for (String text : value.texts()) {
            if (text.indexOf('{') >= 0) {
                return true;
            }
        }
        return false;
    }
}
