package org.dandori.internal.format.dagman;

import java.util.IdentityHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.format.table.TableDraft;
import org.dandori.internal.format.value.Limits;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/** The settings of one HTCondor process. Every setting is also a macro, and names ignore letter case. */
final class SubmitMacros {
    private static final Pattern REFERENCE = Pattern.compile("\\$(\\$|[A-Z_]++[a-z]*+|)\\(([^()]*+)\\)");

    /** {@code earlier} is what the name meant before, for a setting that extends itself. */
    record Setting(
            String name,
            String text,
            Location where,
            @Nullable Setting earlier) {
        String key() {
            return name.toLowerCase(Locale.ROOT);
        }
    }

    private final Map<String, Setting> settings;
    private final Map<String, String> ofProcess;
    private final Map<String, String> environment;
    private final Set<String> used;
    private final TableDraft draft;
    private final IdentityHashMap<Setting, String> expanded = new IdentityHashMap<>();

    /** The keys of the settings that are looked at are added to {@code used}. */
    SubmitMacros(
            Map<String, Setting> settings,
            Map<String, String> ofProcess,
            Map<String, String> environment,
            Set<String> used,
            TableDraft draft) {
        this.settings = settings;
        this.ofProcess = ofProcess;
        this.environment = environment;
        this.used = used;
        this.draft = draft;
    }

    /** The setting's text with its macros expanded, unless that is empty. */
    Optional<String> text(String key) {
        return read(key, Function.identity());
    }

    <T> Optional<T> read(String key, Function<String, T> parser) {
        Setting setting = settings.get(key);
        if (setting == null) {
            return Optional.empty();
        }
        String text = value(setting, 0).strip();
        try {
            return text.isEmpty() ? Optional.empty() : Optional.of(parser.apply(text));
        } catch (InputException e) {
            throw e.at(setting.where(), setting.name());
        }
    }

    /** As {@link #read}, but a value that is not understood, most likely a ClassAd expression, is only warned of. */
    <T> Optional<T> readPlain(String key, Function<String, T> parser) {
        return text(key).flatMap(text -> {
            if (text.matches("[-+]?[\\d.]+\\s*[A-Za-z]*")) {
                return read(key, parser);
            }
            warn(key, "is an expression, which is not evaluated; the task runs without it");
            return Optional.empty();
        });
    }

    boolean flag(String key, boolean otherwise) {
        return text(key).map(text -> text.matches("(?i)t|true|y|yes|1")).orElse(otherwise);
    }

    void warn(String key, String warning) {
        Setting setting = settings.get(key);
        if (setting != null) {
            draft.warn(setting.where(), Printable.quote(setting.name()) + " " + warning);
        }
    }

    String expand(String text, Location where) {
        return value(new Setting("", text, where, null), 0);
    }

    private String value(Setting setting, int depth) {
        used.add(setting.key());
        if (setting.text().indexOf('$') < 0) {
            return setting.text();
        }
        if (depth > Limits.NESTING) {
            throw Limits.exceeded(setting.where(), "macros refer to each other too deeply", Limits.NESTING);
        }
        String known = expanded.get(setting);
        if (known != null) {
            return known;
        }
        StringBuilder text = new StringBuilder();
        Matcher reference = REFERENCE.matcher(setting.text());
        while (reference.find()) {
            reference.appendReplacement(text, "");
            text.append(call(reference.group(1), reference.group(2), setting, depth));
            if (text.length() > Limits.LINE_LENGTH) {
                throw Limits.exceeded(setting.where(), "macros expand to too many characters", Limits.LINE_LENGTH);
            }
        }
        String result = reference.appendTail(text).toString();
        if (REFERENCE.matcher(setting.text()).replaceAll("").contains("$(")) {
            throw new InputException(setting.where(), "a macro that is unclosed or holds another cannot be expanded");
        }
        draft.grow(result.length() + (long) setting.text().length(), setting.where());
        expanded.put(setting, result);
        return result;
    }

    private String call(String function, String argument, Setting from, int depth) {
        if (function.isEmpty()) {
            return macro(argument, from, depth);
        }
        if (function.equals("ENV")) {
            return environment.getOrDefault(argument, "");
        }
        if (function.matches("Fp?n?x?") && function.length() > 1) {
            String path = macro(argument, from, depth);
            int name = path.lastIndexOf('/') + 1;
            int dot = path.lastIndexOf('.') > name ? path.lastIndexOf('.') : path.length();
            return (function.contains("p") ? path.substring(0, name) : "")
                    + (function.contains("n") ? path.substring(name, dot) : "")
                    + (function.contains("x") ? path.substring(dot) : "");
        }
        throw new InputException(
                from.where(), Printable.quote("$" + function + "(" + argument + ")") + " cannot be honoured");
    }

    private String macro(String argument, Setting from, int depth) {
        int colon = argument.indexOf(':');
        String name = colon < 0 ? argument : argument.substring(0, colon);
        String key = name.toLowerCase(Locale.ROOT);
        String own = ofProcess.get(key);
        if (own != null) {
            return own;
        }
        Setting setting = key.equals(from.key()) ? from.earlier() : settings.get(key);
        if (setting != null) {
            return value(setting, depth + 1);
        }
        if (key.equals("dollar")) {
            return "$";
        }
        if (colon < 0) {
            draft.warn(from.where(), "the macro " + Printable.quote(name) + " is not defined, and so is empty");
        }
        return colon < 0 ? "" : argument.substring(colon + 1);
    }
}
