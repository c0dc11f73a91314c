package org.dandori.agent.run;

import java.util.List;
import java.util.regex.Pattern;
import org.dandori.internal.command.CommandText;
import org.dandori.internal.command.Shells;
import org.dandori.internal.shell.Outline;
import org.dandori.internal.text.ShellWords;
import org.dandori.table.Migrate;
import org.dandori.table.Task;

/**
 * The text that a task's shell is given. What goes before the task's own is kept on its first line, so that the shell's
 * messages count lines as the user does.
 */
final class ShellText {
    static final int CHECKPOINTED = 85;

    static final List<String> MANAGER_NAMES = List.of("conda", "mamba", "micromamba");

    /** Without this, SIGTERM would end the shell at once, and with it the program that is still saving. */
    private static final String AWAIT_CHECKPOINT = "trap '[ $? = 85 ] && exit 85; exit 143' TERM; ";

    private static final String CHECK_SETUP =
            "\ndandori_status=$?; [ $dandori_status = 0 ] || { echo 'dandori: the setup failed' >&2; exit $dandori_status; }\n";

    private static final String STRICT = "set -e -o pipefail; ";

    /**
     * Bash drops the status of a substitution, as in {@code sort <(zcat damaged.gz)}, so the subshell signals its
     * failure. One whose reader has had enough (141) has not failed, and files that are sourced, which are seldom
     * written for this, keep bash's own rules.
     */
    private static final String STRICT_BASH = """
            set -E; shopt -s inherit_errexit 2>/dev/null || :; \
            dandori_failed() { \
            [[ $- = *e* && $1 != 85 ]] || return 0; \
            if ((BASH_SUBSHELL)); then \
            [[ $1 != 141 && ! -f ${BASH_SOURCE[1]-} ]] || return 0; kill -URG $$ 2>/dev/null || :; fi; \
            if [[ $2 = *' '* && $2 = *[1-9]* ]]; then \
            echo "dandori: strict: the stages of the pipeline that ends in '${3:0:200}' exited with $2"; \
            else echo "dandori: strict: '${3:0:200}' exited with $1"; fi >&2; }; \
            trap 'dandori_failed $? "${PIPESTATUS[*]}" "$BASH_COMMAND"' ERR; \
            trap 'exit $(($? ? $? : 1))' URG;\s""";

    /** A plain {@code wait} always succeeds. This one fails with the first command that did, unless that was ended. */
    private static final String STRICT_WAIT = """
            dandori_started=(); dandori_awaited=(); \
            wait() { local dandori_pid dandori_status; \
            for dandori_pid; do [[ $dandori_pid = *[!0-9]* ]] || dandori_awaited[dandori_pid]=1; done; \
            (($#)) || for dandori_pid in "${!dandori_started[@]}"; do \
            [[ $dandori_pid != 0 && ${dandori_started[dandori_pid]} = "$BASHPID" && ! ${dandori_awaited[dandori_pid]-} ]] || continue; \
            dandori_awaited[dandori_pid]=1; dandori_status=0; builtin wait $dandori_pid || dandori_status=$?; \
            [[ $dandori_status = 0 || $dandori_status = 14[13] ]] || \
            { echo "dandori: strict: a command in the background exited with $dandori_status" >&2; return $dandori_status; }; \
            done; builtin wait "$@" || return; }; \
            set -T; trap ': "${dandori_started[${!:-0}]:=$BASHPID}" "$_"' DEBUG;\s""";

    /**
     * {@code conda activate} is a function that a login's start-up files define, and a task reads none. These stand-ins
     * load the real one at the first call, unless the text has done so itself by then.
     */
    private static final String ENVIRONMENT_MANAGERS = """
            dandori_hook() { dandori_program=$2; [ -x "$2" ] || dandori_program=$1; shift 2; \
            dandori_code=$(command "$dandori_program" "$@") && eval "$dandori_code"; }; \
            conda() { unset -f conda; dandori_hook conda "${CONDA_EXE-}" shell.posix hook && conda "$@"; }; \
            micromamba() { unset -f micromamba; \
            case ${MAMBA_EXE-} in */micromamba) dandori_program=$MAMBA_EXE;; *) dandori_program=;; esac; \
            dandori_hook micromamba "$dandori_program" shell hook --shell posix && micromamba "$@"; }; \
            mamba() { case ${1-} in activate|deactivate) ;; *) command mamba "$@"; return;; esac; \
            if [ -x "${CONDA_EXE-}" ]; then conda "$@"; else unset -f mamba; \
            dandori_hook mamba "${MAMBA_EXE-}" shell hook --shell posix && mamba "$@"; fi; };\s""";

    /**
     * Nothing in bash waits for the commands in {@code >(...)}. So each subshell holds one end of a pipe, which is read to
     * its end before the shell exits. The text runs with that descriptor closed: bash then keeps a copy that subshells
     * inherit and programs do not, so that a daemon holds nothing up.
     */
    private static final String AWAIT_READERS = """
        dandori_finish() { local dandori_status=$? dandori_file; ((dandori_status == 0)) || return 0; \
        trap dandori_status=1 URG; \
        for dandori_file in /dev/fd/*; do dandori_file=${dandori_file##*/}; \
        [[ $dandori_file = 198 || $dandori_file = *[!0-9]* ]] || eval "exec $dandori_file>&-"; done; \
        read -r -u 198 dandori_file || :; exit $dandori_status; }; \
        if [[ -d /proc/self/fd ]]; then exec 198< <(:) 199>/proc/self/fd/198; trap dandori_finish EXIT; fi;\s""";

    /** A subshell that is left in the background would hold that pipe for ever. */
    private static final Pattern BACKGROUND = Pattern.compile("(?<![&|<>])&(?![&>])|\\bcoproc\\b");

    private ShellText() {}

    static String of(Task task, String shell) {
        // Quoted into the text, not passed as "$@": scripts that the setup sources would take them for their own.
        String text = CommandText.replacingTheShell(task);
        boolean posix = Shells.isPosix(shell);
        if (!task.setup().isBlank()) {
            text = task.setup() + (posix ? CHECK_SETUP : "\n") + text;
        }
        if (task.strict()
                && Shells.isBash(shell)
                && text.contains(">(")
                && !BACKGROUND.matcher(text).find()) {
            return preamble(task, shell, text) + AWAIT_READERS + "eval " + ShellWords.quote(text) + " 199>&-";
        }
        return posix ? preamble(task, shell, text) + text : text;
    }

    private static String preamble(Task task, String shell, String text) {
        StringBuilder preamble = new StringBuilder();
        if (task.migrate() == Migrate.CHECKPOINT) {
            preamble.append(AWAIT_CHECKPOINT);
        }
        if (text.contains("activate") && (text.contains("conda") || text.contains("mamba"))) {
            preamble.append(ENVIRONMENT_MANAGERS);
        }
        if (task.strict()) {
            preamble.append(STRICT);
            if (Shells.isBash(shell)) {
                preamble.append(STRICT_BASH).append(waitsForAll(text) ? STRICT_WAIT : "");
            }
        }
        return preamble.toString();
    }

    /** Whether a shell said that it could not run the program. Its status, 126 or 127, does not say which it meant. */
    static boolean complainsOf(String errors, String program) {
        return errors.lines()
                .anyMatch(line -> line.contains(": " + program + ": ") || line.endsWith("not found: " + program));
    }

    private static boolean waitsForAll(String text) {
        return text.contains("wait")
                && Outline.of(text).commands().stream()
                        .anyMatch(command ->
                                command.size() == 1 && command.get(0).bare().equals("wait"));
    }
}
