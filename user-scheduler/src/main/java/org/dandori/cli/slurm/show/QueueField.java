package org.dandori.cli.slurm.show;

import java.util.Comparator;
import org.dandori.cli.slurm.options.SlurmTimes;
import org.dandori.internal.protocol.slurm.SlurmListing;
import org.dandori.internal.protocol.slurm.SlurmState;
import org.dandori.internal.slurm.SlurmJob;

/** The columns of {@code squeue}. */
public enum QueueField implements Columns.Field {
    // These need no details of the job.
    ID('i', "JOBID", "jobarrayid"),
    NUMBER('A', "JOBID", "jobid"),
    ARRAY('F', "ARRAY_JOB_ID", "arrayjobid"),
    INDEX('K', "ARRAY_TASK_ID", "arraytaskid"),
    PARTITION('P', "PARTITION", "partition"),
    NAME('j', "NAME", "name"),
    USER('u', "USER", "username"),
    CODE('t', "ST", "statecompact"),
    STATE('T', "STATE", "state"),
    TIME('M', "TIME", "timeused"),
    LIMIT('l', "TIME_LIMIT", "timelimit"),
    TIME_LEFT('L', "TIME_LEFT", "timeleft"),
    NODES('D', "NODES", "numnodes"),
    CPUS('C', "CPUS", "numcpus"),
    NODE_LIST('N', "NODELIST", "nodelist"),
    REASON('r', "REASON", "reason"),
    NODES_OR_REASON('R', "NODELIST(REASON)", "reasonlist"),
    FIRST_NODE('B', "EXEC_HOST", "batchhost"),
    SUBMITTED('V', "SUBMIT_TIME", "submittime"),
    END('e', "END_TIME", "endtime"),
    RESTARTS(' ', "RESTART_COUNT", "restartcnt"),
    EXIT(' ', "EXIT_CODE", "exit_code"),
    CLUSTER(' ', "CLUSTER", "cluster"),
    PRIORITY('Q', "PRIORITY", "prioritylong"),
    PRIORITY_SHARE('p', "PRIORITY", "priority"),
    NICE('y', "NICE", "nice"),
    USER_ID('U', "UID", "userid"),
    GROUP('g', "GROUP", "groupname"),
    RESERVATION('v', "RESERVATION", "reservation"),
    PLANNED_NODES('Y', "SCHEDNODES", "schednodes"),
    KEY('w', "WCKEY", "wckey"),

    SHARING('h', "OVER_SUBSCRIBE", "oversubscribe"),
    DISK('d', "MIN_TMP_DISK", "mintmpdisk"),
    // These do.
    START('S', "START_TIME", "starttime"),
    LICENCES('W', "LICENSES", "licenses"),
    REQUIRED_NODES('n', "REQ_NODES", "reqnodes"),
    EXCLUDED_NODES('x', "EXC_NODES", "excnodes"),
    ACCOUNT('a', "ACCOUNT", "account"),
    QOS('q', "QOS", "qos"),
    COMMENT('k', "COMMENT", "comment"),
    FEATURES('f', "FEATURES", "feature"),
    GPUS('b', "TRES_PER_NODE", "tres-per-node gres"),
    MEMORY('m', "MIN_MEMORY", "minmemory"),
    LEAST_CPUS('c', "MIN_CPUS", "mincpus"),
    CPUS_PER_TASK(' ', "CPUS_PER_TASK", "cpus-per-task"),
    TASKS(' ', "TASKS", "numtasks"),
    DEPENDENCY('E', "DEPENDENCY", "dependency"),
    COMMAND('o', "COMMAND", "command"),
    FOLDER('Z', "WORK_DIR", "workdir"),
    OUTPUT(' ', "STDOUT", "stdout"),
    ERROR(' ', "STDERR", "stderr"),
    INPUT(' ', "STDIN", "stdin"),
    REQUEUE(' ', "REQUEUE", "requeue"),
    RESOURCES(' ', "TRES_ALLOC", "tres-alloc tres");

    private static final String UNKNOWN = "N/A";

    private final char letter;
    private final String header;
    private final String names;

    QueueField(char letter, String header, String names) {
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

    public boolean needsDetails() {
        return compareTo(START) >= 0;
    }

    public String of(Row row) {
        SlurmListing job = row.job();
        return switch (this) {
            case ID -> row.id();
            case NUMBER -> Long.toString(row.element().number());
            case ARRAY -> Long.toString(job.job());
            case INDEX -> row.indexes().isEmpty() ? UNKNOWN : row.indexes();
            case PARTITION -> job.partition();
            case NAME -> job.name();
            case USER, GROUP, USER_ID -> job.user();
            case CODE -> row.state().code();
            case STATE -> row.state().name();
            case TIME -> SlurmTimes.brief(row.run().seconds());
            case LIMIT -> job.limit() == 0 ? "UNLIMITED" : SlurmTimes.brief(job.limit());
            case TIME_LEFT ->
                job.limit() == 0
                        ? "UNLIMITED"
                        : SlurmTimes.brief(
                                Math.max(0, job.limit() - Math.floor(row.run().seconds())));
            case NODES -> Integer.toString(job.nodes());
            case CPUS -> Integer.toString(row.cpus());
            case NODE_LIST -> row.nodeList();
            case REASON -> row.reason();
            case NODES_OR_REASON ->
                row.state() == SlurmState.RUNNING || row.element().reason().isEmpty()
                        ? row.nodeList()
                        : "(" + row.reason() + ")";
            case FIRST_NODE -> row.hasRun() ? row.run().nodes().get(0) : "n/a";
            case SUBMITTED -> SlurmTimes.moment(job.submitted(), UNKNOWN);
            case END -> SlurmTimes.moment(row.end(), UNKNOWN);
            case RESTARTS -> Integer.toString(row.element().restarts());
            case EXIT -> Integer.toString(row.run().exit() << 8 | row.run().signal());
            case CLUSTER -> SlurmJob.CLUSTER;
            case PRIORITY -> row.isHeld() ? "0" : "1";
            case PRIORITY_SHARE -> "0.00000000000000";
            case NICE, DISK -> "0";
            case RESERVATION, PLANNED_NODES, KEY -> Row.orNull("");
            case LICENCES -> Row.orNull(row.labels().licences());
            case REQUIRED_NODES -> row.labels().requiredNodes();
            case EXCLUDED_NODES -> row.labels().excludedNodes();
            case SHARING -> "OK";
            case START -> SlurmTimes.moment(row.start(), UNKNOWN);
            case ACCOUNT -> row.labels().account();
            case QOS -> row.labels().qos();
            case COMMENT -> Row.orNull(row.labels().comment());
            case FEATURES -> Row.orNull(row.labels().features());
            case GPUS -> row.labels().gres().isEmpty() ? UNKNOWN : row.labels().gres();
            case MEMORY -> row.labels().memory();
            case LEAST_CPUS, CPUS_PER_TASK ->
                Integer.toString(row.details().job().layout().cpusPerTask());
            case TASKS -> Integer.toString(row.tasks());
            case DEPENDENCY -> Row.orNull(row.details().conditions().describeDependencies());
            case COMMAND -> Row.orNull(row.command());
            case FOLDER -> row.details().folder();
            case OUTPUT -> row.file(SlurmJob.Script::output);
            case ERROR -> row.file(SlurmJob.Script::error);
            case INPUT -> row.file(SlurmJob.Script::input);
            case REQUEUE -> row.details().requeue() ? "1" : "0";
            case RESOURCES -> row.resources();
        };
    }

    /** Numbers, ids and durations are compared as such. */
    public Comparator<Row> order() {
        return switch (this) {
            case ID, ARRAY -> Comparator.comparingLong(row -> row.job().job());
            case NUMBER -> Comparator.comparingLong(row -> row.element().number());
            case TIME -> Comparator.comparingDouble(row -> row.run().seconds());
            case LIMIT, TIME_LEFT, NODES, CPUS ->
                Comparator.comparing(
                        this::of, Comparator.comparingInt(String::length).thenComparing(String::compareTo));
            default -> Comparator.comparing(this::of);
        };
    }
}
