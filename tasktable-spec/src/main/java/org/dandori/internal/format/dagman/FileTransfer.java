package org.dandori.internal.format.dagman;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;

/**
 * What a submit description says of HTCondor's file transfer.
 *
 * @param wanted whether the process runs in a scratch folder
 * @param forbidden whether not even its executable may be copied
 * @param brought the inputs, from the task's folder into the scratch folder
 * @param listed whether only {@code returned} comes back, and not every new file as well
 * @param returned from the scratch folder to the task's
 * @param onSuccessOnly whether a process that fails returns only its streams
 */
record FileTransfer(
        boolean wanted,
        boolean forbidden,
        List<Copy> brought,
        boolean listed,
        List<Copy> returned,
        boolean onSuccessOnly) {

    /** @param contents {@code from} is a folder, and what lies in it goes into the folder {@code to} */
    record Copy(String from, String to, boolean contents) {}

    /**
     * @param start the initial folder
     * @param possible false in a universe that has no file transfer
     */
    static FileTransfer read(SubmitMacros macros, SubmitPaths paths, String start, boolean possible) {
        String should = choice(macros, "should_transfer_files", "yes", "no", "if_needed", "true", "false");
        String when = choice(macros, "when_to_transfer_output", "on_exit", "on_exit_or_evict", "on_success");
        if (when.equals("on_exit_or_evict")) {
            macros.warn("when_to_transfer_output", "is taken as ON_EXIT: a task that is moved starts afresh");
        }
        List<String> inputs =
                macros.read("transfer_input_files", FileTransfer::files).orElse(List.of());
        Optional<List<String>> outputs = macros.read("transfer_output_files", FileTransfer::files);
        Map<String, String> renamed =
                macros.read("transfer_output_remaps", FileTransfer::remaps).orElse(Map.of());
        boolean keepsPaths = macros.flag("preserve_relative_paths", false);

        boolean forbidden = should.equals("no") || should.equals("false");
        // IF_NEEDED alone means the shared folder, where there is one.
        boolean asked = should.equals("yes")
                || should.equals("true")
                || (should.isEmpty() && !when.isEmpty())
                || !inputs.isEmpty()
                || outputs.isPresent()
                || !renamed.isEmpty();
        List<Copy> brought = new ArrayList<>();
        for (String file : inputs) {
            brought.add(new Copy(paths.inTask(start, file), arrival(file, keepsPaths), file.endsWith("/")));
        }
        List<Copy> returned = new ArrayList<>();
        for (String file : outputs.orElseGet(() -> List.copyOf(renamed.keySet()))) {
            String other = renamed.getOrDefault(file, renamed.getOrDefault(FilePaths.nameOf(file), ""));
            String to = other.isEmpty()
                    ? arrival(file, keepsPaths)
                    : other.endsWith("/") ? other + FilePaths.nameOf(file) : other;
            returned.add(new Copy(file, paths.inTask(start, to), file.endsWith("/") || file.equals(".")));
        }
        return new FileTransfer(
                asked && possible && !forbidden,
                forbidden || !possible,
                brought,
                outputs.isPresent(),
                returned,
                when.equals("on_success"));
    }

    /** @param file as the task finds it */
    FileTransfer alsoBringing(String file) {
        List<Copy> more = new ArrayList<>(brought);
        if (!file.startsWith("/dev/")) {
            more.add(new Copy(file, FilePaths.nameOf(file), false));
        }
        return new FileTransfer(wanted, forbidden, more, listed, returned, onSuccessOnly);
    }

    /** Where a file lands: at the top, under its own name, unless relative paths are preserved. */
    private static String arrival(String file, boolean keepsPaths) {
        if (keepsPaths && !file.startsWith("/") && !("/" + file + "/").contains("/../")) {
            return file;
        }
        return file.endsWith("/") || file.endsWith("..") ? "." : FilePaths.nameOf(file);
    }

    private static String choice(SubmitMacros macros, String key, String... known) {
        return macros.read(key, text -> {
                    String word = unquoted(text).toLowerCase(Locale.ROOT);
                    if (!List.of(known).contains(word)) {
                        throw new InputException(Printable.quote(text) + " is not one of "
                                + String.join(", ", List.of(known).subList(0, 3))
                                        .toUpperCase(Locale.ROOT));
                    }
                    return word;
                })
                .orElse("");
    }

    private static List<String> files(String text) {
        if (text.contains("://")) {
            throw new InputException("a URL cannot be honoured; fetch it in the executable");
        }
        return Arrays.stream(unquoted(text).split(","))
                .map(String::strip)
                .filter(file -> !file.isEmpty())
                .toList();
    }

    private static Map<String, String> remaps(String text) {
        if (text.contains("://")) {
            throw new InputException("a URL cannot be honoured; upload in the executable");
        }
        Map<String, String> remaps = new TreeMap<>();
        CondorLines.assignments(List.of(unquoted(text).split(";"))).forEach((from, to) -> remaps.put(from, to.strip()));
        return remaps;
    }

    private static String unquoted(String text) {
        return CondorLines.isQuoted(text) ? text.substring(1, text.length() - 1) : text;
    }
}
