package org.dandori.cli.slurm.options;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.dandori.cli.slurm.client.SlurmFailure;

/** The options in the comments at the top of a script. */
public final class ScriptHeader {
    private static final String MARK = "#SBATCH";

    private ScriptHeader() {}

    /** Refuses what Slurm would not take for a script. */
    public static void requireScript(String text) {
        if (text.isBlank()) {
            throw new SlurmFailure("Batch script is empty!");
        }
        if (!text.startsWith("#!")) {
            throw new SlurmFailure("This does not look like a batch script. The first line must start with #! followed"
                    + " by the path to an interpreter, for instance #!/bin/sh");
        }
        if (text.indexOf('\0') >= 0) {
            throw new SlurmFailure("The Slurm controller does not allow scripts that contain a NULL character");
        }
        if (text.contains("\r\n")) {
            throw new SlurmFailure(
                    "Batch script contains DOS line breaks (\\r\\n) instead of expected UNIX line breaks (\\n).");
        }
    }

    public static Options read(String script, OptionTable table, boolean withPbs) {
        List<String> own = new ArrayList<>();
        List<String> pbs = new ArrayList<>();
        for (Iterator<String> lines = script.lines().iterator(); lines.hasNext(); ) {
            String line = lines.next();
            if (line.startsWith(MARK)) {
                own.addAll(words(line.substring(MARK.length())));
            } else if (line.startsWith(PbsHeader.MARK)) {
                pbs.addAll(words(line.substring(PbsHeader.MARK.length())));
            } else if (!line.isBlank() && !line.strip().startsWith("#")) {
                break;
            }
        }
        Options options = table.parseBeforeCommand(own);
        if (!options.rest().isEmpty()) {
            String stray = options.rest().get(0);
            throw stray.equals("hetjob") || stray.equals("packjob")
                    ? JobOptionTables.unsupported("a job of several components (" + stray + ")")
                    : SlurmFailure.badOption("Invalid directive found in batch script: " + stray);
        }
        return withPbs && !pbs.isEmpty() && !options.has("ignore-pbs")
                ? PbsHeader.read(pbs).under(options)
                : options;
    }

    /** Unlike in a shell, a {@code #} starts a comment inside a word too. */
    private static List<String> words(String line) {
        List<String> words = new ArrayList<>();
        StringBuilder word = null;
        char quote = 0;
        boolean escaped = false;
        for (int place = 0; place < line.length(); place++) {
            char next = line.charAt(place);
            boolean plain = !escaped && quote == 0;
            if (plain && next == '#') {
                break;
            }
            if (plain && Character.isWhitespace(next)) {
                Optional.ofNullable(word).ifPresent(whole -> words.add(whole.toString()));
                word = null;
                continue;
            }
            word = word != null ? word : new StringBuilder();
            if (plain && (next == '"' || next == '\'')) {
                quote = next;
            } else if (!escaped && next == quote) {
                quote = 0;
            } else if (escaped || next != '\\') {
                word.append(next);
            }
            escaped = !escaped && next == '\\';
        }
        if (quote != 0) {
            throw new SlurmFailure("Unmatched " + quote + " in the line " + MARK + line);
        }
        Optional.ofNullable(word).ifPresent(whole -> words.add(whole.toString()));
        return words;
    }
}
