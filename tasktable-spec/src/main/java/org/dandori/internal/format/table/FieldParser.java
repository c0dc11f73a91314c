package org.dandori.internal.format.table;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.dandori.internal.format.encoding.Interner;
import org.dandori.internal.format.value.Limits;
import org.dandori.internal.format.value.Value;
import org.dandori.internal.image.ImageName;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.SortedFields;
import org.dandori.table.Command;
import org.dandori.table.FolderUse;
import org.dandori.table.GpuNeeds;
import org.dandori.table.Migrate;
import org.dandori.table.Requirements;
import org.dandori.table.Task;

/** Gives each field's text its meaning, the same whether it came from a file, a cell or a flag. */
public final class FieldParser {
    /** A JSON number below this is far more likely meant as megabytes than as bytes, so it needs a unit. */
    public static final long LEAST_BARE_MEMORY = 1 << 20;

    private static final List<String> REQUIREMENTS = List.of("arch", "os", "group", "node", "labels", "paths", "gpu");

    /** A comma in brackets is part of a pattern. */
    private static final Pattern BETWEEN_CHOICES = Pattern.compile(",(?![^\\[\\]]{0,200}+])");

    private final Interner pool = new Interner();
    private final Map<String, String> environment;

    FieldParser(Map<String, String> environment) {
        this.environment = environment;
    }

    /** What the field does to a task; {@code shell} is the one that the task's commands are for. */
    Consumer<Task.Builder> parse(TaskField field, Value value, PlaceholderFiller filler, String shell) {
        return switch (field) {
            case ID -> set(Task.Builder::id, id(filler.text(value)));
            case RUN -> set(Task.Builder::run, share(command(value, filler, shell, this::share)));
            case EACH -> throw new IllegalArgumentException("each makes tasks; it is not part of one");
            case AFTER -> set(Task.Builder::after, names(value, filler::pattern));
            case AFTER_ANY -> set(Task.Builder::afterAny, names(value, filler::pattern));
            case ORDER -> set(Task.Builder::order, filler.text(value).number());
            case WORK -> set(Task.Builder::work, filler.text(value).number(0));
            case SECONDS_ON -> set(Task.Builder::secondsOn, secondsOn(value, filler));
            case KIND -> set(Task.Builder::kind, share(filler.text(value).text()));
            case CPUS -> set(Task.Builder::cpus, filler.text(value).whole(1));
            case GPUS -> gpus(filler.text(value));
            case GPU_MEMORY -> set(Task.Builder::gpuMemory, memory(filler.text(value)));
            case MEMORY -> set(Task.Builder::memory, memory(filler.text(value)));
            case MEMORY_MAX -> set(Task.Builder::memoryMax, memory(filler.text(value)));
            case MEMORY_WEIGHT ->
                set(Task.Builder::memoryWeight, filler.text(value).number(0));
            case EXCLUSIVE -> set(Task.Builder::exclusive, filler.text(value).flag());
            case REQUIRES -> requires(value, filler);
            case USES -> set(Task.Builder::uses, uses(value, filler));
            case ENV -> set(Task.Builder::env, env(value, filler));
            case DIR -> set(Task.Builder::dir, share(filler.text(value).text()));
            case SHELL -> set(Task.Builder::shell, share(name(filler.text(value))));
            case SETUP ->
                set(Task.Builder::setup, share(filler.command(value, shell).text()));
            case IMAGE -> set(Task.Builder::image, share(image(filler.text(value))));
            case TIMEOUT -> set(Task.Builder::timeout, secondsOrNone(filler.text(value)));
            case RETRIES -> set(Task.Builder::retries, filler.text(value).whole(0));
            case MIGRATE -> set(Task.Builder::migrate, filler.text(value).choice(Migrate.class));
            case CHECKPOINT_EVERY -> set(Task.Builder::checkpointEvery, secondsOrNone(filler.text(value)));
            case REPEATABLE -> set(Task.Builder::repeatable, filler.text(value).flag());
            case STRICT -> set(Task.Builder::strict, filler.text(value).flag());
            case FOLDER -> set(Task.Builder::folder, filler.text(value).choice(FolderUse.class));
            case TTY -> set(Task.Builder::tty, filler.text(value).flag());
            case PORT -> set(Task.Builder::ports, ports(value, filler));
            case RANKS -> set(Task.Builder::ranks, filler.text(value).whole(1));
            case INPUTS ->
                set(
                        Task.Builder::inputs,
                        names(value, item -> Globs.isGlob(item.text()) ? filler.pattern(item) : filler.text(item)));
            case OUTPUTS -> set(Task.Builder::outputs, names(value, filler::text));
        };
    }

    <T> T share(T value) {
        return pool.share(value);
    }

    /** A mapping, which may also be typed as a list of {@code name=value}; a name alone has an empty value. */
    public static Map<String, Value> pairs(Value value) {
        if (value.isMap()) {
            return value.fields();
        }
        Map<String, Value> pairs = new LinkedHashMap<>();
        for (Value item : value.items()) {
            String text = item.text();
            int equals = text.indexOf('=');
            String key = equals < 0 ? text : text.substring(0, equals);
            Value part = equals < 0
                    ? Value.scalar(Value.Form.EMPTY, item.where(), key, "")
                    : item.withText(text.substring(equals + 1));
            if (pairs.put(key, part) != null) {
                throw item.error(Printable.quote(key) + " is repeated");
            }
        }
        return pairs;
    }

    private static <T> Consumer<Task.Builder> set(BiConsumer<Task.Builder, T> setter, T value) {
        return task -> setter.accept(task, value);
    }

    private static List<Integer> ports(Value value, PlaceholderFiller filler) {
        return value.items().stream()
                .map(item -> filler.text(item).as(Numbers::parsePort))
                .distinct()
                .toList();
    }

    /** The word none takes a default back. */
    private static String image(Value value) {
        if (name(value).equalsIgnoreCase("none")) {
            return "";
        }
        value.as(ImageName::parse);
        return value.text();
    }

    static String id(Value value) {
        return name(value, Limits.ID_LENGTH);
    }

    private static String name(Value value) {
        return name(value, Limits.PATH_LENGTH);
    }

    private static String name(Value value, int longest) {
        String name = value.text();
        if (name.length() > longest) {
            throw value.error(Limits.exceeded("too many characters", longest));
        }
        if (name.isEmpty()) {
            throw value.error("a name cannot be empty");
        }
        return name;
    }

    /** @param sharing is given each of the exact arguments */
    static Command command(Value value, PlaceholderFiller filler, String shell, UnaryOperator<String> sharing) {
        try {
            if (!value.isList()) {
                return new Command.Shell(filler.command(value, shell).text());
            }
            return new Command.Argv(value.items().stream()
                    .map(word -> sharing.apply(filler.text(word).text()))
                    .toList());
        } catch (IllegalArgumentException e) {
            throw value.error(String.valueOf(e.getMessage()));
        }
    }

    private List<String> names(Value value, UnaryOperator<Value> fill) {
        List<String> names = new ArrayList<>();
        for (Value item : value.items()) {
            names.add(share(name(fill.apply(item))));
        }
        return share(List.copyOf(names));
    }

    private static Consumer<Task.Builder> gpus(Value value) {
        double amount = value.number(0);
        if (amount == Math.rint(amount)) {
            int count = value.whole(0);
            return task -> task.gpus(count).gpuShare(1);
        }
        if (amount > 1 || amount < GpuNeeds.LEAST_SHARE) {
            throw value.error(Printable.quote(value.text()) + " is neither a whole number nor a share of one GPU, from "
                    + GpuNeeds.LEAST_SHARE + " to 1");
        }
        return task -> task.gpus(1).gpuShare(amount);
    }

    private static long memory(Value value) {
        boolean needsUnit = value.form() == Value.Form.NUMBER && value.number() < LEAST_BARE_MEMORY;
        return (needsUnit ? value.withText(value.text()) : value).size();
    }

    private static double secondsOrNone(Value value) {
        return value.text().equalsIgnoreCase("none") ? 0 : value.seconds();
    }

    private Map<String, Double> secondsOn(Value value, PlaceholderFiller filler) {
        Map<String, Double> seconds = new HashMap<>();
        pairs(value)
                .forEach((node, time) -> seconds.put(
                        share(name(filler.text(time.withText(node)))),
                        filler.text(time).seconds()));
        return share(SortedFields.copyOf(seconds));
    }

    /** A name alone means one of it, and 0 takes a default back. */
    private Map<String, Integer> uses(Value value, PlaceholderFiller filler) {
        Map<String, Integer> counts = new HashMap<>();
        pairs(value)
                .forEach((resource, count) -> counts.put(
                        share(name(filler.text(count.withText(resource)))),
                        count.form() == Value.Form.EMPTY
                                ? 1
                                : filler.text(count).whole(0)));
        counts.values().removeIf(count -> count == 0);
        return share(SortedFields.copyOf(counts));
    }

    private Map<String, String> env(Value value, PlaceholderFiller filler) {
        Map<String, String> env = new HashMap<>();
        pairs(value).forEach((typed, content) -> {
            String key = filler.text(content.withText(typed)).text();
            if (key.isEmpty() || key.indexOf('=') >= 0) {
                throw value.error(Printable.quote(key) + " cannot be a variable's name");
            }
            String text = content.form() == Value.Form.EMPTY
                    ? environment.get(key)
                    : filler.text(content).text();
            if (text == null) {
                throw value.error(Printable.quote(key) + " has no value, here or in your environment; give it one");
            }
            env.put(share(key), share(text));
        });
        return share(SortedFields.copyOf(env));
    }

    private Consumer<Task.Builder> requires(Value value, PlaceholderFiller filler) {
        Map<String, List<String>> parts = new HashMap<>();
        pairs(value).forEach((typed, choices) -> {
            String key = typed.strip().toLowerCase(Locale.ROOT);
            if (!REQUIREMENTS.contains(key)) {
                throw Value.unknown("requirement", typed, choices.where(), REQUIREMENTS);
            }
            if (choices.form() == Value.Form.EMPTY && !value.isMap()) {
                throw value.error("write " + key + "=VALUE");
            }
            parts.put(key, names(key.equals("paths") ? choices : atCommas(choices), filler::text));
            if (!key.equals("paths") && Objects.requireNonNull(parts.get(key)).contains("!")) {
                throw choices.error("write what to exclude straight after the '!', as in \"!ws3\"");
            }
        });
        Requirements ofNode = share(new Requirements(
                parts.getOrDefault("arch", List.of()),
                parts.getOrDefault("os", List.of()),
                parts.getOrDefault("group", List.of()),
                parts.getOrDefault("node", List.of()),
                parts.getOrDefault("labels", List.of()),
                parts.getOrDefault("paths", List.of())));
        List<String> models = parts.getOrDefault("gpu", List.of());
        return task -> task.requires(ofNode).gpuModels(models);
    }

    private static Value atCommas(Value choices) {
        if (choices.form() != Value.Form.TEXT) {
            return choices;
        }
        List<Value> items = new ArrayList<>();
        for (String choice : BETWEEN_CHOICES.split(choices.text(), -1)) {
            items.add(choices.withText(choice.strip()));
        }
        return Value.list(choices.where(), "requires", items);
    }
}
