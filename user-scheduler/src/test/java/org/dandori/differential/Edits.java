package org.dandori.differential;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.dandori.differential.Step.Form;
import org.dandori.differential.Step.Kind;
import org.dandori.differential.Step.Read;
import org.dandori.differential.Step.Trait;

/** What a user does to the folder. */
final class Edits {
    private final Project project;
    private final Sight sight;

    Edits(Project project, Sight sight) {
        this.project = project;
        this.sight = sight;
    }

    /** Any edits, for when nothing runs. */
    void betweenRuns(Dice dice) throws IOException {
        for (int left = dice.between(1, 2); left > 0; left--) {
            Workflow now = project.workflow();
            Step step = dice.oneOf(now.steps());
            switch (dice.between(1, 12)) {
                case 1 -> addOrRemove(Generator.DATA + "/" + dice.oneOf(List.of("second.in", "third one.in")), dice);
                case 2, 3 -> deleteOutput(dice);
                case 4 -> damageOutput(step, dice);
                case 5, 6 -> addOrRemoveOwnFile(dice);
                case 7 -> {
                    Step moved = step.withPlace(Generator.place(dice, sight, step.kind()));
                    project.change(now.with(moved), "give " + step.id() + " the place " + moved.place());
                }
                case 8 -> project.undo();
                case 9 -> revise(dice.oneOf(List.copyOf(now.sources().keySet())), dice);
                default -> touch(step, dice);
            }
        }
    }

    /** Changes something that the step depends on. No file goes or comes, so this may be done while tasks run. */
    void touch(Step step, Dice dice) throws IOException {
        Workflow now = project.workflow();
        List<String> files = new ArrayList<>(ownFiles(step));
        if (step.form() != Form.INLINE) {
            files.add(Commands.COMMON_LIBRARY);
        }
        if (step.kind() == Kind.PARENT) {
            files.add(step.childInput());
        }
        // An edit to a file while a task rewrites it is lost under any tool.
        for (Read read : step.kind() == Kind.UPDATE ? List.<Read>of() : step.reads()) {
            if (read.writer().isEmpty()) {
                files.add(read.path().startsWith(Generator.DATA) ? Generator.DATA + "/first.in" : read.path());
            }
        }
        if (step.has(Trait.NAMES_VARIABLE) && dice.chance(50)) {
            project.change(now.withVariable(dice.revision()), "change $" + Commands.VARIABLE);
        } else if (!files.isEmpty() && dice.chance(75)) {
            revise(dice.oneOf(files), dice);
        } else {
            project.change(
                    now.with(step.withLabel(dice.revision())),
                    "change the " + (step.has(Trait.LABEL_IN_ENV) ? "env" : "command") + " of " + step.id());
        }
    }

    /** Edits what only this step reads, so that a {@code retry}, which leaves done tasks alone, can end right. */
    void mend(Step step, Dice dice) throws IOException {
        if (!ownFiles(step).isEmpty()) {
            revise(dice.oneOf(ownFiles(step)), dice);
        }
    }

    private static List<String> ownFiles(Step step) {
        return step.form() == Form.INLINE ? List.of() : List.of(step.script(), step.library());
    }

    private void revise(String path, Dice dice) throws IOException {
        Workflow now = project.workflow();
        project.change(
                now.withSource(path, now.sources().get(path).replaceAll("rev\\d+", dice.revision())), "edit " + path);
    }

    private void addOrRemove(String path, Dice dice) throws IOException {
        Workflow now = project.workflow();
        if (now.sources().containsKey(path)) {
            project.change(now.withoutSource(path), "remove " + path);
        } else {
            project.change(now.withSource(path, dice.revision() + "\n"), "add " + path);
        }
    }

    private void addOrRemoveOwnFile(Dice dice) throws IOException {
        Workflow now = project.workflow();
        List<Step> folders = now.steps().stream()
                .filter(step -> step.kind() == Kind.FOLDER || step.kind() == Kind.SWEEP)
                .filter(step -> !step.has(Trait.WIPES) && !now.isUndone(step))
                .toList();
        if (!folders.isEmpty()) {
            addOrRemove(dice.oneOf(folders).output() + "/" + dice.oneOf(List.of("mine.txt", "mine.part")), dice);
        }
    }

    private void deleteOutput(Dice dice) throws IOException {
        Set<String> own = project.workflow().files().keySet();
        List<String> outputs = project.expected().files().keySet().stream()
                .filter(path -> own.stream().noneMatch(file -> file.startsWith(path)))
                .toList();
        if (!outputs.isEmpty()) {
            project.delete(dice.oneOf(outputs));
        }
    }

    /** In a folder, only the file that is always made: one that the user has edited is otherwise arguably theirs. */
    private void damageOutput(Step step, Dice dice) throws IOException {
        switch (step.kind()) {
            case FILE -> project.damage(step.output());
            case PARENT -> project.damage(dice.chance(50) ? step.output() : step.childOutput());
            case FOLDER -> project.damage(step.output() + "/a.part");
            case SWEEP -> project.damage(step.output() + "/" + dice.oneOf(Commands.SWEEP_VALUES) + ".part");
            case UPDATE, CLEAN, CHECK -> {}
        }
    }
}
