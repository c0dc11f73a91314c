package org.dandori.internal.json;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * Something that the first release could not do. Each side of a connection lists its own by their words, and is sent
 * only what it has listed. A word that is not known here is a later release's, and is ignored.
 */
public enum Ability {
    /** Runs or keeps jobs that were submitted in Slurm's terms. */
    SLURM("slurm"),

    /** Takes part in a move or a restore of the domain, and takes backups on a schedule. */
    SUCCESSION("succession"),
    /** Understands a task's {@code strict}. */
    STRICT("strict"),
    /** Keeps an audit log. */
    AUDIT("audit"),
    /** Knows tokens' numbers, names and limits. */
    TOKENS("tokens"),
    /** Can disable a user. */
    DISABLE_USERS("disableUsers"),
    /** Reports use up to a time, and by team, node and job. */
    USAGE_REPORTS("usageReports"),
    /** Can replace the manager's key, or follow when that is done. */
    ROTATION("rotation"),
    /** Understands a task's {@code folder}. */
    FOLDER("folder"),
    /** Notes what kind of node has made a snapshot, and so can take snapshots of other accounts. */
    ACCOUNT_SNAPSHOTS("account-snapshots"),
    /** Takes part in upgrading agents. */
    UPGRADE("upgrade"),
    /** Takes part in examining a node. */
    DOCTOR("doctor"),
    /** Knows the rule for yielding on a battery. */
    BATTERY("battery"),
    /** Understands a task's {@code found}. */
    FOUND("found"),
    /** Understands a task's {@code tty} and {@code port}, and the channels that lead to them. */
    TTY("tty"),
    /** Understands a task's {@code values}. */
    VALUES("values"),
    /** Takes the tasks of a sweep packed. */
    PACKED_TASKS("packedTasks"),
    /** Understands a task's {@code afterAny}. */
    AFTER_ANY("afterAny"),
    /** Understands a task's {@code memoryMax}, and a retry with other limits. */
    MEMORY_MAX("memoryMax"),
    /** Understands a task's {@code uses}, and the domain's counted resources. */
    USES("uses"),
    /** Understands patterns and exclusions in a task's {@code requires}. */
    PATTERNS("patterns"),
    /** Understands a job's {@code failures}. */
    FAILURE_RULES("failureRules"),
    /** Can clear its cache of a user's files. */
    CLEAN("clean"),
    /** Keeps the values that tasks return. */
    RETURNED_VALUES("returnedValues"),
    /** Measures tasks' memory for quotas, or keeps the limits on run time and on the manager's disk. */
    LIMITS("limits"),
    /** Understands a file's {@code keep}. */
    KEEP("keep"),
    /** Reports what else uses a node's GPUs, or gives out no GPU that is reported so. */
    GPU_USE("gpuUse"),
    /** Understands a task's share of a GPU. */
    GPU_SHARE("gpuShare"),
    /** Understands a task's {@code gpuMemory}. */
    GPU_MEMORY("gpuMemory"),
    /** Understands a task's {@code requires.gpu}. */
    GPU_MODEL("gpuModel"),

    /** Understands a task's {@code image}. */
    IMAGE("image"),
    /** Takes a large file whose checksum is not known yet, and a report of a transfer after its task has ended. */
    UNSUMMED("unsummed"),
    /** Knows teams, the owners of nodes, and taking room for fairness. */
    TEAMS("teams");

    /** What this build lists. */
    public static final List<String> OF_THIS_BUILD = words();

    private final String word;

    Ability(String word) {
        this.word = word;
    }

    /** Its name on the wire, which never changes. */
    public String word() {
        return word;
    }

    public boolean isIn(Collection<String> listed) {
        return listed.contains(word);
    }

    private static List<String> words() {
        List<String> words = new ArrayList<>();
        for (Ability ability : values()) {
            words.add(ability.word);
        }
        return List.copyOf(words);
    }
}
