package org.dandori.cli.slurm.show;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.internal.protocol.slurm.SlurmState;
import org.dandori.internal.slurm.HostLists;
import org.dandori.internal.text.Vocabulary;

/** The options by which {@code squeue}, {@code sacct} and {@code scancel} choose among jobs. */
public final class RowFilter {
    /** Slurm has these too, so clients may ask for them, but no job here is ever in one. */
    private static final String OTHER_STATES = """
            PREEMPTED PR BOOT_FAIL BF DEADLINE DL CONFIGURING CF RESIZING RS RESV_DEL_HOLD RD REQUEUED RQ REQUEUE_FED RF
            REQUEUE_HOLD RH REVOKED RV SIGNALING SI SPECIAL_EXIT SE STAGE_OUT SO STOPPED ST""";

    private final Set<SlurmState> states = EnumSet.noneOf(SlurmState.class);
    private final boolean anyState;
    private final List<String> partitions;
    private final List<String> accounts;
    private final List<String> qos;
    private final List<String> nodes;

    public RowFilter(Options options) {
        List<String> named = options.list("states");
        anyState = named.isEmpty();
        for (String word : named) {
            addState(word.toUpperCase(Locale.ROOT));
        }
        partitions = options.list("partition");
        accounts = options.list("account");
        qos = options.list("qos");
        nodes = options.has("nodelist") ? HostLists.expand(options.text("nodelist")) : List.of();
    }

    private void addState(String word) {
        boolean known = false;
        for (SlurmState state : SlurmState.values()) {
            if (word.equals("ALL") || word.equals(state.name()) || word.equals(state.code())) {
                states.add(state);
                known = true;
            }
        }
        if (!known && !Vocabulary.of(OTHER_STATES).contains(word)) {
            throw new SlurmFailure("Invalid job state specified: " + word.toLowerCase(Locale.ROOT));
        }
    }

    /** The users that an option names. The own account's name or number stands for whoever asks, by any name. */
    public static List<String> users(List<String> named) {
        List<String> users = new ArrayList<>();
        for (String name : named) {
            boolean own = name.equals(System.getProperty("user.name"))
                    || (Character.isDigit(name.charAt(0)) && name.equals(ownNumber()));
            users.add(own ? "" : name);
        }
        return users;
    }

    static String ownNumber() {
        try {
            return Files.getAttribute(Path.of("/proc/self"), "unix:uid").toString();
        } catch (IOException notLinux) {
            return "0";
        }
    }

    public boolean namesEndedState() {
        for (SlurmState state : states) {
            if (state.ended()) {
                return true;
            }
        }
        return false;
    }

    public boolean needsDetails() {
        return !accounts.isEmpty() || !qos.isEmpty();
    }

    public List<Row> apply(List<Row> rows) {
        List<Row> chosen = new ArrayList<>(rows.size());
        for (Row row : rows) {
            if ((anyState || states.contains(row.state()))
                    && (partitions.isEmpty() || isInPartitions(row))
                    && (accounts.isEmpty() || accounts.contains(row.labels().account()))
                    && (qos.isEmpty() || qos.contains(row.labels().qos()))
                    && (nodes.isEmpty()
                            || !Collections.disjoint(nodes, row.run().nodes()))) {
                chosen.add(row);
            }
        }
        return chosen;
    }

    private boolean isInPartitions(Row row) {
        return !Collections.disjoint(partitions, SlurmValues.items(row.job().partition()));
    }
}
