package org.dandori.differential;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.dandori.differential.Step.Form;
import org.dandori.differential.Step.Kind;
import org.dandori.differential.Step.Place;
import org.dandori.differential.Step.Read;
import org.dandori.differential.Step.Trait;

/** Makes a random workflow of a few steps. */
final class Generator {
    /** The user's folder of inputs, which edits add files to and remove files from. */
    static final String DATA = "data";

    private static final List<String> INPUTS = List.of("one.txt", "two.txt", DATA + "/first.in");

    private final Dice dice;
    private final Sight sight;
    private final List<Step> steps = new ArrayList<>();
    private final Map<String, String> sources = new TreeMap<>();

    /** What later steps may read. */
    private final List<Read> made = new ArrayList<>();

    private Generator(Dice dice, Sight sight) {
        this.dice = dice;
        this.sight = sight;
    }

    static Workflow generate(Dice dice, Sight sight, Commands commands) {
        Generator generator = new Generator(dice, sight);
        for (int left = dice.between(3, 5); left > 0; left--) {
            generator.addSteps();
        }
        generator.chooseTemporaries();
        INPUTS.forEach(path -> generator.sources.put(path, dice.revision() + "\n"));
        generator.sources.put(DATA + "/second.in", dice.revision() + "\n");
        generator.steps.forEach(step -> generator.sources.putAll(commands.scripts(step, dice.revision())));
        return new Workflow(commands, List.copyOf(generator.steps), generator.sources, dice.revision());
    }

    private void addSteps() {
        int roll = dice.between(1, 100);
        if (roll <= 42) {
            addWriter(Kind.FILE);
        } else if (roll <= 72) {
            addWriter(Kind.FOLDER);
        } else if (roll <= 83) {
            addWriter(Kind.SWEEP);
        } else if (roll <= 87) {
            // Rare, as each of its runs starts a JVM.
            addWriter(Kind.PARENT);
        } else if (roll <= 93) {
            String path = "notes" + steps.size() + ".txt";
            sources.put(path, dice.revision() + "\n");
            made.add(new Read(path, addUpdate(new Read(path, "", true)), true));
        } else {
            // Without outputs, a task that does not declare what it reads is refused by nodes that lack the folder.
            add(Kind.CHECK, "", chooseReads(sight == Sight.NONE ? 100 : 80), List.of());
        }
    }

    private void addWriter(Kind kind) {
        boolean file = kind == Kind.FILE || kind == Kind.PARENT;
        String output = (dice.chance(40) ? "results/" : "") + "out" + steps.size() + (file ? ".txt" : "");
        List<String> after = new ArrayList<>();
        // With no node that sees the folder, nothing could clean it.
        if (sight != Sight.NONE && kind != Kind.SWEEP && dice.chance(8)) {
            after.add(add(Kind.CLEAN, output, List.of(), List.of()));
        }
        String id = add(kind, output, chooseReads(80), after);
        if (kind == Kind.FILE && dice.chance(6)) {
            id = addUpdate(new Read(output, id, true));
        }
        made.add(new Read(output, id, true));
        if (!file) {
            made.add(new Read(output + "/*.part", id, true));
        }
    }

    private String addUpdate(Read file) {
        return add(Kind.UPDATE, file.path(), List.of(file), List.of());
    }

    private List<Read> chooseReads(int percentDeclared) {
        Map<String, Read> reads = new TreeMap<>();
        for (int left = dice.between(1, 2); left > 0; left--) {
            Read read = !made.isEmpty() && dice.chance(70)
                    ? dice.oneOf(made)
                    : new Read(dice.oneOf(dice.chance(60) ? INPUTS : List.of(DATA, DATA + "/*.in")), "", true);
            reads.put(read.path(), new Read(read.path(), read.writer(), dice.chance(percentDeclared)));
        }
        return List.copyOf(reads.values());
    }

    private String add(Kind kind, String output, List<Read> reads, List<String> before) {
        Set<String> after = new TreeSet<>(before);
        reads.stream()
                .filter(read -> !read.declared() && !read.writer().isEmpty())
                .forEach(read -> after.add(read.writer()));
        boolean mayBeScript = kind == Kind.FILE || kind == Kind.FOLDER || kind == Kind.CHECK;
        Form form = mayBeScript && dice.chance(60) ? dice.oneOf(List.of(Form.values())) : Form.INLINE;
        String id = "t" + steps.size();
        steps.add(new Step(
                id,
                kind,
                output,
                reads,
                List.copyOf(after),
                form,
                place(dice, sight, kind),
                traits(kind),
                dice.revision()));
        return id;
    }

    static Place place(Dice dice, Sight sight, Kind kind) {
        if (kind == Kind.CLEAN) {
            // Unless told, it may go to the node without the folder, where it has nothing to delete.
            return sight == Sight.SOME ? Place.SHARED : Place.DEFAULT;
        }
        Place place = dice.chance(35) ? dice.oneOf(List.of(Place.values())) : Place.DEFAULT;
        return place == Place.SHARED && sight == Sight.NONE ? Place.DEFAULT : place;
    }

    private Set<Trait> traits(Kind kind) {
        Set<Trait> traits = EnumSet.noneOf(Trait.class);
        for (Trait trait : Trait.values()) {
            int percent = switch (trait) {
                case TEMPORARY -> 0;
                case WIPES -> kind == Kind.FOLDER ? 20 : 0;
                case WAITS -> kind == Kind.PARENT ? 50 : 0;
                case RETRIES, SKIPS, APPENDS, NAMES_VARIABLE, LABEL_IN_ENV -> 25;
            };
            if (dice.chance(percent)) {
                traits.add(trait);
            }
        }
        return traits;
    }

    private void chooseTemporaries() {
        List<Step> all = List.copyOf(steps);
        steps.replaceAll(step -> {
            boolean read = all.stream()
                    .filter(reader -> reader.kind() != Kind.UPDATE)
                    .flatMap(reader -> reader.reads().stream())
                    .anyMatch(each -> each.writer().equals(step.id()));
            if (!read || step.kind() == Kind.UPDATE || !dice.chance(35)) {
                return step;
            }
            Set<Trait> traits = EnumSet.of(Trait.TEMPORARY);
            traits.addAll(step.traits());
            return new Step(
                    step.id(),
                    step.kind(),
                    step.output(),
                    step.reads(),
                    step.after(),
                    step.form(),
                    step.place(),
                    traits,
                    step.label());
        });
    }
}
