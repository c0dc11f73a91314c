package org.dandori.differential;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.dandori.differential.Step.Form;
import org.dandori.differential.Step.Kind;
import org.dandori.differential.Step.Read;
import org.dandori.differential.Step.Trait;

/**
 * The shell text of steps. Each writes half of its output, calls the {@link Traps hook}, and reads its inputs again for
 * the other half. None minds a missing input, so that a fault gives a wrong file and exit 0.
 */
final class Commands {
    static final String COMMON_LIBRARY = "lib/common.sh";
    static final String VARIABLE = "CUTOFF";
    static final List<String> SWEEP_VALUES = List.of("x", "y");

    private final String hook;

    Commands(String hook) {
        this.hook = hook;
    }

    String run(Step step) {
        String label = (step.has(Trait.LABEL_IN_ENV) ? "$LABEL" : step.label())
                + (step.has(Trait.NAMES_VARIABLE) ? "-$" + VARIABLE : "");
        String inputs = step.reads().stream().map(Read::path).collect(Collectors.joining(" "));
        String arguments = " \"" + label + "\" " + inputs;
        return switch (step.form()) {
            case INLINE -> body(step, label, inputs);
            case SCRIPT -> "./" + step.script() + arguments;
            case THROUGH_SH -> "sh " + step.script() + arguments;
            case THROUGH_TIMEOUT -> "timeout 900 ./" + step.script() + arguments;
            case THROUGH_ENV -> "env TZ=UTC ./" + step.script() + arguments;
        };
    }

    /** The files that the command needs, by path. Each holds the revision, for an edit to change. */
    Map<String, String> scripts(Step step, String revision) {
        if (step.form() == Form.INLINE) {
            return step.kind() == Kind.PARENT ? Map.of(step.childInput(), revision + "\n") : Map.of();
        }
        return Map.of(
                step.script(),
                "#!/bin/sh\n. ./%s\nlabel=\"$1 %s $library\"\nshift\n%s\n"
                        .formatted(step.library(), revision, body(step, "$label", "\"$@\"")),
                step.library(),
                ". ./%s\nlibrary=\"%s $common\"\n".formatted(COMMON_LIBRARY, revision),
                COMMON_LIBRARY,
                "common=" + revision + "\n");
    }

    private String body(Step step, String label, String inputs) {
        String lines = "{ echo \"" + label + "\"; grep -rH -e ^ " + inputs + " /dev/null | sort; }";
        String call = hook + " " + step.id();
        String begins = call + " begins || exit 0\n";
        String halfway = call + " halfway || exit 1\n";
        String output = step.kind() == Kind.SWEEP ? step.output() + "/{n}.part" : step.output();
        String write = step.has(Trait.APPENDS) ? " >> " : " > ";
        String firstHalf = (step.has(Trait.SKIPS) ? "[ -e " + output + " ] && exit 0\n" : "") + lines + " | cksum"
                + write + output + "\n";
        return begins
                + switch (step.kind()) {
                    case FILE, SWEEP -> firstHalf + halfway + lines + " >> " + output;
                    case FOLDER -> parts(step, lines, write) + halfway + lines + " >> " + output + "/a.part";
                    case PARENT -> firstHalf + spawn(step, label) + halfway + lines + " >> " + output;
                    // Not truncated, as a kill just then would lose the file whatever ran the command.
                    case UPDATE -> "text=$(tr a-z A-Z < " + output + ")\n" + halfway + "echo \"$text\" 1<> " + output;
                    case CLEAN -> "rm -rf " + output + "\n" + halfway.strip();
                    case CHECK -> halfway + call + " saw \"$(" + lines + " | cksum)\"";
                };
    }

    /** The bits of a checksum choose the files. There is always {@code a.part}, so a glob always matches. */
    private static String parts(Step step, String lines, String write) {
        return (step.has(Trait.WIPES) ? "rm -rf " + step.output() + "\n" : "")
                + """
                sum=$(%s | cksum); sum=${sum%% *}; bits=$((sum * 2 + 1))
                for part in a b c deep/d; do
                  file=%s/$part.part
                  if [ $((bits %% 2)) = 1 ]%s; then mkdir -p "${file%%/*}"; echo "$sum"%s"$file"; fi
                  bits=$((bits / 2))
                done
                """.formatted(lines, step.output(), step.has(Trait.SKIPS) ? " && [ ! -e \"$file\" ]" : "", write);
    }

    private String spawn(Step step, String label) {
        String call = hook + " " + step.childId();
        String child = "%1$s begins || exit 0; echo %2$s >> %3$s; %1$s halfway || exit 1; cat %4$s >> %3$s"
                .formatted(call, label, step.childOutput(), step.childInput());
        return "dandori spawn %s--inputs %s --outputs %s -- \"%s\" || exit 1\n"
                        .formatted(step.has(Trait.WAITS) ? "--wait " : "", step.childInput(), step.childOutput(), child)
                + (step.has(Trait.WAITS) ? "cat " + step.childOutput() + " >> " + step.output() + "\n" : "");
    }
}
