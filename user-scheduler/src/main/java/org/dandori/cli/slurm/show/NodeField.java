package org.dandori.cli.slurm.show;

import java.util.List;
import java.util.Locale;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.internal.protocol.slurm.SlurmNode;
import org.dandori.internal.slurm.SlurmJob;

/** The columns of {@code sinfo}. */
public enum NodeField implements Columns.Field {
    // These are about all the nodes of a line.
    PARTITION('P', "PARTITION", "partition"),
    PARTITION_NAME('R', "PARTITION", "partitionname"),
    AVAILABLE('a', "AVAIL", "available"),
    LIMIT('l', "TIMELIMIT", "time"),
    USUAL_LIMIT('L', "DEFAULTTIME", "defaulttime"),
    PRIORITY('p', "PRIO_TIER", "prioritytier"),
    SIZE('s', "JOB_SIZE", "size"),
    ROOT('r', "ROOT", "root"),
    SHARING('h', "OVERSUBSCRIBE", "oversubscribe"),
    GROUPS('g', "GROUPS", "groups"),
    CLUSTER('V', "CLUSTER", "cluster"),
    DISK('d', "TMP_DISK", "disk"),
    WEIGHT('w', "WEIGHT", "weight"),
    SET_BY('u', "USER", "user"),
    SET_AT('H', "TIMESTAMP", "timestamp"),
    NODES('D', "NODES", "nodes"),
    NODE_LIST('N', "NODELIST", "nodelist"),
    NODE_USE('A', "NODES(A/I)", "nodeai"),
    NODE_COUNTS('F', "NODES(A/I/O/T)", "nodeaiot"),
    CPU_COUNTS('C', "CPUS(A/I/O/T)", "cpusstate"),
    // Nodes that differ in one of these get lines of their own.
    CODE('t', "STATE", "statecompact"),
    STATE('T', "STATE", "statelong"),
    CPUS('c', "CPUS", "cpus"),
    SOCKETS('X', "SOCKETS", "sockets"),
    CORES('Y', "CORES", "cores"),
    THREADS('Z', "THREADS", "threads"),
    TOPOLOGY('z', "S:C:T", "socketcorethread"),
    LOAD('O', "CPU_LOAD", "cpusload"),
    MEMORY('m', "MEMORY", "memory"),
    FREE_MEMORY('e', "FREE_MEM", "freemem"),
    USED_MEMORY(' ', "ALLOCMEM", "allocmem"),
    GPUS('G', "GRES", "gres"),
    USED_GPUS(' ', "GRES_USED", "gresused"),
    FEATURES('f', "AVAIL_FEATURES", "features"),
    ACTIVE_FEATURES('b', "ACTIVE_FEATURES", "features_act"),
    HOST('n', "HOSTNAMES", "nodehost"),
    ADDRESS('o', "NODE_ADDR", "nodeaddr"),
    REASON('E', "REASON", "reason");

    private final char letter;
    private final String header;
    private final String names;

    NodeField(char letter, String header, String names) {
        this.letter = letter;
        this.header = header;
        this.names = names;
    }

    @Override
    public char letter() {
        return letter;
    }

    @Override
    public String header() {
        return header;
    }

    @Override
    public String names() {
        return names;
    }

    public boolean isOfOneNode() {
        return compareTo(CODE) >= 0;
    }

    public String of(Partition line) {
        int used = line.sum(node -> node.usedCpus() > 0 ? 1 : 0);
        int idle = line.sum(node -> node.usedCpus() == 0 && node.open() ? 1 : 0);
        int usedCpus = line.sum(SlurmNode::usedCpus);
        int idleCpus = line.sum(node -> node.open() ? Math.max(0, node.cpus() - node.usedCpus()) : 0);
        int size = line.nodes().size();
        return switch (this) {
            case PARTITION -> line.name() + (line.isDefault() ? "*" : "");
            case PARTITION_NAME -> line.name();
            case AVAILABLE -> "up";
            case LIMIT -> "infinite";
            case USUAL_LIMIT -> "n/a";
            case PRIORITY, WEIGHT -> "1";
            case SIZE -> "1-infinite";
            case ROOT -> "no";
            case SHARING -> "NO";
            case GROUPS -> "all";
            case CLUSTER -> SlurmJob.CLUSTER;
            case DISK -> "0";
            case SET_BY, SET_AT -> "Unknown";
            case NODES -> Integer.toString(size);
            case NODE_LIST -> line.nodeList();
            case NODE_USE -> used + "/" + idle;
            case NODE_COUNTS -> counts(used, idle, size);
            case CPU_COUNTS -> counts(usedCpus, idleCpus, line.sum(SlurmNode::cpus));
            default -> size > 0 ? of(line.nodes().get(0)) : this == CODE || this == STATE ? "n/a" : "0";
        };
    }

    private static String counts(int used, int idle, int all) {
        return used + "/" + idle + "/" + Math.max(0, all - used - idle) + "/" + all;
    }

    public String of(SlurmNode node) {
        return switch (this) {
            case CODE -> state(node).get(0);
            case STATE -> state(node).get(1);
            case CPUS, SOCKETS -> Integer.toString(node.cpus());
            case CORES, THREADS -> "1";
            case TOPOLOGY -> node.cpus() + ":1:1";
            case LOAD -> String.format(Locale.ROOT, "%.2f", node.load());
            case MEMORY -> Long.toString(node.memory() / SlurmValues.MEGABYTE);
            case FREE_MEMORY -> Long.toString((node.memory() - node.usedMemory()) / SlurmValues.MEGABYTE);
            case USED_MEMORY -> Long.toString(node.usedMemory() / SlurmValues.MEGABYTE);
            case GPUS -> Row.orNull(node.gpus() == 0 ? "" : "gpu:" + node.gpus());
            case USED_GPUS -> Row.orNull(node.gpus() == 0 ? "" : "gpu:" + node.usedGpus());
            case FEATURES, ACTIVE_FEATURES -> Row.orNull(String.join(",", node.features()));
            case HOST -> node.name();
            case ADDRESS -> node.address();
            case REASON -> node.note().isEmpty() ? "none" : node.note();
            default -> "";
        };
    }

    /** Its short and its long name. */
    private static List<String> state(SlurmNode node) {
        if (!node.up()) {
            return List.of("down*", "down*");
        }
        if (!node.open()) {
            return node.usedCpus() > 0 ? List.of("drng", "draining") : List.of("drain", "drained");
        }
        if (node.usedCpus() == 0) {
            return List.of("idle", "idle");
        }
        return node.usedCpus() < node.cpus() ? List.of("mix", "mixed") : List.of("alloc", "allocated");
    }
}
