package org.dandori.cli.run;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.dandori.internal.command.CommandText;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.shell.ShellQuoting;
import org.dandori.internal.text.Vocabulary;
import org.dandori.table.Task;

/** Chooses the variables that travel with a job: the submitter's, less secrets and what belongs to one login or machine. */
public final class SubmitterEnvironment {
    private static final Set<String> LOCAL = Vocabulary.of("""
            _ PWD OLDPWD SHLVL HOSTNAME HOST MAIL TMPDIR TERM COLORTERM COLUMNS LINES STY WINDOW WINDOWID DISPLAY
            XAUTHORITY WAYLAND_DISPLAY SESSION_MANAGER DESKTOP_SESSION XDG_RUNTIME_DIR XDG_SEAT XDG_VTNR GPG_TTY
            GPG_AGENT_INFO KRB5CCNAME INVOCATION_ID JOURNAL_STREAM NOTIFY_SOCKET SYSTEMD_EXEC_PID CUDA_VISIBLE_DEVICES
            DANDORI_JOB DANDORI_TASK DANDORI_ATTEMPT DANDORI_NODE DANDORI_CPUS DANDORI_CHECKPOINT_DIR
            DANDORI_SOCKET DANDORI_TASK_TOKEN DANDORI_CLASSPATH DANDORI_FOLDER DANDORI_STAGED
            ROCR_VISIBLE_DEVICES HIP_VISIBLE_DEVICES GPU_DEVICE_ORDINAL
            DANDORI_UNSUCCESSFUL DANDORI_TERMINAL
            DANDORI_JOB_NAME DANDORI_STATE DANDORI_SUMMARY DANDORI_UNDECLARED DANDORI_DAG_CLUSTERS DANDORI_METRICS""");
    private static final Set<String> LOCAL_PREFIXES = Vocabulary.of("""
            SSH_ DBUS_ XDG_SESSION_ TMUX TERM_ GNOME_ VSCODE_ SUDO_ SLURM_ _CONDOR_ DANDORI_RANK DANDORI_PEER
            DANDORI_GPU""");
    /** A part of a name, between underscores, that ends so marks a secret: PGPASSWORD does, TOKENIZERS does not. */
    private static final Set<String> SECRET_ENDINGS = Vocabulary.of("""
            TOKEN SECRET SECRETS PASSWORD PASSWD PASSPHRASE CREDENTIAL CREDENTIALS APIKEY ACCESSKEY PRIVATEKEY SECRETKEY""");

    private static final Set<String> SECRET_PARTS = Vocabulary.of("KEY PASS PWD PAT AUTH JWT COOKIE CREDS");

    private SubmitterEnvironment() {}

    /** A secret stays only if a task names it, as {@code $NAME} or <code>${NAME}</code>. */
    public static Map<String, String> filter(Map<String, String> environment, List<Task> tasks) {
        Map<String, String> kept = new TreeMap<>();
        Map<String, String> secrets = new HashMap<>();
        for (Map.Entry<String, String> variable : environment.entrySet()) {
            if (!isLocal(variable.getKey())) {
                boolean secret = looksSecret(variable.getKey(), variable.getValue());
                (secret ? secrets : kept).put(variable.getKey(), variable.getValue());
            }
        }
        for (int i = 0; i < tasks.size() && !secrets.isEmpty(); i++) {
            AlikeTasks page = TaskPages.packedAt(tasks, i);
            if (i % AlikeTasks.SIZE != 0 && page != null && !page.mayDifferIn('$')) {
                continue;
            }
            Task task = tasks.get(i);
            moveNamed(task.setup(), secrets, kept);
            moveNamed(CommandText.unquoted(task), secrets, kept);
        }
        return kept;
    }

    private static boolean isLocal(String name) {
        for (String prefix : LOCAL_PREFIXES) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return LOCAL.contains(name);
    }

    private static boolean looksSecret(String name, String value) {
        for (String part : name.toUpperCase(Locale.ROOT).split("_", -1)) {
            if (SECRET_PARTS.contains(part)) {
                return true;
            }
            for (String ending : SECRET_ENDINGS) {
                if (part.endsWith(ending)) {
                    return true;
                }
            }
        }
        return value.contains("PRIVATE KEY-----") || hasPasswordInAddress(value);
    }

    private static boolean hasPasswordInAddress(String value) {
        int scheme = value.indexOf("://");
        int at = value.indexOf('@', scheme + 1);
        if (scheme < 0 || at < 0) {
            return false;
        }
        String login = value.substring(scheme + 3, at);
        return login.contains(":") && !login.contains("/");
    }

    private static void moveNamed(String text, Map<String, String> secrets, Map<String, String> kept) {
        for (int dollar = text.indexOf('$'); dollar >= 0; dollar = text.indexOf('$', dollar + 1)) {
            int start = text.startsWith("{", dollar + 1) ? dollar + 2 : dollar + 1;

            String name = text.substring(start, ShellQuoting.afterName(text, start));
            String value = secrets.remove(name);
            if (value != null) {
                kept.put(name, value);
            }
        }
    }
}
