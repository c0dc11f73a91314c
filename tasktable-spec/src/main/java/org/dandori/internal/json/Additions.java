package org.dandori.internal.json;

import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.text.Choices;
import org.dandori.internal.text.Printable;
import org.dandori.table.DataFile;
import org.dandori.table.FolderUse;
import org.dandori.table.Requirements;
import org.dandori.table.Task;

/**
 * The fields that tasks have gained since the first release, and what an older peer gets in their place. Such a peer
 * cannot read a task with a field that it does not know.
 */
public final class Additions {
    /** A new field of {@link Task} is one line here, beside its {@link Ability}. */
    private static final List<Field> FIELDS = List.of(
            new Field(
                    Ability.AFTER_ANY,
                    task -> !task.afterAny().isEmpty(),
                    task -> task.afterAny(List.of()),
                    Substitute.NONE),
            new Field(Ability.MEMORY_MAX, task -> task.memoryMax() > 0, task -> task.memoryMax(0), Substitute.NONE),
            new Field(
                    Ability.USES, task -> !task.uses().isEmpty(), task -> task.uses(Map.of()), Substitute.FOR_MANAGER),
            new Field(Ability.PATTERNS, Additions::hasPatterns, Additions::withoutPatterns, Substitute.FOR_MANAGER),
            new Field(Ability.STRICT, Task::strict, task -> task.strict(false), Substitute.NONE),
            new Field(Ability.IMAGE, task -> !task.image().isEmpty(), task -> task.image(""), Substitute.NONE),
            new Field(
                    Ability.GPU_SHARE,
                    task -> task.gpuNeeds().isShare(),
                    task -> task.gpuShare(1),
                    Substitute.MANAGER_ONLY),
            new Field(
                    Ability.GPU_MEMORY,
                    task -> task.gpuNeeds().memory() > 0,
                    task -> task.gpuMemory(0),
                    Substitute.MANAGER_ONLY),
            new Field(
                    Ability.GPU_MODEL,
                    task -> !task.gpuNeeds().models().isEmpty(),
                    task -> task.gpuModels(List.of()),
                    Substitute.MANAGER_ONLY),
            new Field(Ability.TTY, Task::tty, task -> task.tty(false).ports(List.of()), Substitute.NONE),
            new Field(
                    Ability.FOLDER,
                    task -> task.folder() != FolderUse.AUTO,
                    task -> task.folder(FolderUse.AUTO),
                    new FolderSubstitute()),
            new Field(
                    Ability.FOUND, task -> !task.found().isEmpty(), task -> task.found(List.of()), Substitute.UNNEEDED),
            new Field(
                    Ability.VALUES,
                    task -> !task.values().isEmpty(),
                    task -> task.values(Map.of()),
                    Substitute.UNNEEDED));

    private record Field(
            Ability ability, Predicate<Task> usedBy, UnaryOperator<Task.Builder> removal, Substitute substitute) {}

    /** Says a field's meaning with older fields. */
    interface Substitute {
        /** The task would do something else without the field. */
        Substitute NONE = (task, reader) -> false;

        /** The field only refines, so the task does without. */
        Substitute UNNEEDED = (task, reader) -> true;

        /** Only the manager acts on the field. */
        Substitute FOR_MANAGER = (task, reader) -> reader == Reader.AGENT;

        /** The manager acts on the field, so an agent does without. */
        Substitute MANAGER_ONLY = (task, reader) -> reader == Reader.AGENT;

        boolean serves(Task task, Reader reader);

        default Task.Builder apply(Task task) {
            return task.toBuilder();
        }
    }

    /** Who acts on a task that it is sent. */
    enum Reader {
        AGENT,
        MANAGER
    }

    private Additions() {}

    /** What an agent must be able to do to run the task. */
    public static Set<Ability> neededToRun(Task task) {
        Set<Ability> needed = Set.of();
        for (Field field : FIELDS) {
            if (field.usedBy.test(task) && !field.substitute.serves(task, Reader.AGENT)) {
                needed = needed.isEmpty() ? EnumSet.noneOf(Ability.class) : needed;
                needed.add(field.ability);
            }
        }
        return needed;
    }

    /** The task in an agent's terms. What it {@linkplain #neededToRun needs} stays, so it never runs without that. */
    public static Task forAgent(Task task, Collection<String> abilities) {
        Task adapted = task;
        for (Field field : FIELDS) {
            if (isUnknown(field, task, abilities) && field.substitute.serves(task, Reader.AGENT)) {
                adapted = field.removal.apply(field.substitute.apply(adapted)).build();
            }
        }
        return adapted;
    }

    /**
     * Any part of a request, in a manager's terms.
     *
     * @throws RefusedException if the job would do something else there
     */
    public static Object forManager(Object part, Collection<String> abilities) {
        if (part instanceof NewerPart newer && !newer.ability().isIn(abilities)) {
            throw new RefusedException(new Refusal(
                    Refusal.Code.INCOMPATIBLE,
                    "the domain's manager is too old to know " + newer.options() + "; upgrade the manager"));
        }
        if (part instanceof DataFile file && file.keep() && !Ability.KEEP.isIn(abilities)) {
            throw tooOld(Ability.KEEP, "the table's 'files'", "");
        }
        if (!(part instanceof Task task)) {
            return part;
        }
        Task adapted = task;
        for (Field field : FIELDS) {
            if (isUnknown(field, task, abilities)) {
                if (!field.substitute.serves(task, Reader.MANAGER)) {
                    throw tooOld(field.ability, "task " + Printable.quote(task.id()), task.id());
                }
                adapted = field.removal.apply(field.substitute.apply(adapted)).build();
            }
        }
        return adapted;
    }

    /** Any part of a message to a scheduler or a command. Those only look at tasks, so they can do without any field. */
    public static Object forOnlooker(Object part, Collection<String> abilities) {
        if (!(part instanceof Task task)) {
            return part;
        }
        Task adapted = task;
        for (Field field : FIELDS) {
            if (isUnknown(field, task, abilities)) {
                adapted = field.removal.apply(adapted.toBuilder()).build();
            }
        }
        return adapted;
    }

    /** Whether its {@code requires} has more than plain names. */
    public static boolean hasPatterns(Task task) {
        Requirements requires = task.requires();
        return !requires.isEmpty()
                && !(Choices.arePlain(requires.node())
                        && Choices.arePlain(requires.group())
                        && Choices.arePlain(requires.arch())
                        && Choices.arePlain(requires.os())
                        && Choices.arePlain(requires.labels()));
    }

    /** An older scheduler would take a pattern for a name that no node has. */
    private static Task.Builder withoutPatterns(Task.Builder task) {
        List<String> any = List.of();
        return task.requires(new Requirements(
                any, any, any, any, any, task.build().requires().paths()));
    }

    private static boolean isUnknown(Field field, Task task, Collection<String> abilities) {
        return field.usedBy.test(task) && !field.ability.isIn(abilities);
    }

    private static RefusedException tooOld(Ability ability, String user, String task) {
        return new RefusedException(new Refusal(
                Refusal.Code.INCOMPATIBLE,
                user + " uses '" + ability.word()
                        + "', which the domain's manager is too old to know; upgrade the manager",
                task));
    }
}
