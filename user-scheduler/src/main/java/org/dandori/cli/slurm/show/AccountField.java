package org.dandori.cli.slurm.show;

import org.dandori.cli.slurm.options.SlurmTimes;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.internal.protocol.slurm.SlurmListing;
import org.dandori.internal.protocol.slurm.SlurmState;
import org.dandori.internal.slurm.HostLists;
import org.dandori.internal.slurm.SlurmJob;

/** The columns of {@code sacct}. A negative width is filled from the left. */
enum AccountField {
    JOB_ID("JobID", -12),
    JOB_ID_RAW("JobIDRaw", -12),
    JOB_NAME("JobName", 10),
    PARTITION("Partition", 10),
    ACCOUNT("Account", 10),
    ALLOCATED_CPUS("AllocCPUS", 10),
    STATE("State", 10),
    EXIT("ExitCode", 8),
    DERIVED_EXIT("DerivedExitCode", 15),
    ELAPSED("Elapsed", 10),
    ELAPSED_RAW("ElapsedRaw", 10),
    SUBMIT("Submit", 19),
    ELIGIBLE("Eligible", 19),
    START("Start", 19),
    END("End", 19),
    LIMIT("Timelimit", 10),
    LIMIT_RAW("TimelimitRaw", 12),
    NODE_LIST("NodeList", 15),
    NODES("NNodes", 8),
    ALLOCATED_NODES("AllocNodes", 10),
    REQUESTED_NODES("ReqNodes", 8),
    CPUS("NCPUS", 10),
    REQUESTED_CPUS("ReqCPUS", 8),
    TASKS("NTasks", 8),
    REQUESTED_MEMORY("ReqMem", 10),
    PEAK_MEMORY("MaxRSS", 10),
    MEAN_MEMORY("AveRSS", 10),
    USED_CPU("TotalCPU", 10),
    USER_CPU("UserCPU", 10),
    HELD_CPU("CPUTime", 10),
    HELD_CPU_RAW("CPUTimeRAW", 10),
    USER("User", 9),
    GROUP("Group", 9),
    CLUSTER("Cluster", 10),
    QOS("QOS", 10),
    COMMENT("Comment", 14),
    SYSTEM_COMMENT("SystemComment", 15),
    CONSTRAINTS("Constraints", 19),
    REASON("Reason", 22),
    FOLDER("WorkDir", 20),
    OUTPUT("StdOut", 20),
    ERROR("StdErr", 20),
    RESTARTS("Restarts", 8),
    ALLOCATED("AllocTRES", 10),
    REQUESTED("ReqTRES", 10),
    WAITED("Reserved", 10),
    PLANNED("Planned", 10);

    /** Dandori does not measure these. They stay empty, as in a Slurm that gathers no such figures. */
    static final String UNMEASURED = """
            AdminComment AssocID AveCPU AveCPUFreq AveDiskRead AveDiskWrite AvePages AveVMSize ConsumedEnergy
            ConsumedEnergyRaw Flags GID Layout MaxDiskRead MaxDiskWrite MaxPages MaxRSSNode MaxRSSTask MaxVMSize
            MaxVMSizeNode MinCPU Priority ReqCPUFreq Reservation SubmitLine Suspended SystemCPU TRESUsageInAve
            TRESUsageInMax TRESUsageInTot TRESUsageOutTot UID WCKey""";

    private static final String UNKNOWN = "Unknown";

    final String header;
    final int width;

    AccountField(String header, int width) {
        this.header = header;
        this.width = width;
    }

    String of(AccountLine line) {
        Row row = line.row();
        SlurmListing job = row.job();
        return switch (this) {
            case JOB_ID -> row.id() + line.suffix();
            case JOB_ID_RAW -> row.element().number() + line.suffix();
            case JOB_NAME -> line.name();
            case ACCOUNT -> row.labels().account();
            case ALLOCATED_CPUS, CPUS, REQUESTED_CPUS -> Integer.toString(line.cpus());
            case STATE -> line.state().name();
            case EXIT -> line.exit() + ":" + line.signal();
            case ELAPSED -> SlurmTimes.full(line.seconds());
            case ELAPSED_RAW -> Long.toString((long) line.seconds());
            case SUBMIT, ELIGIBLE -> SlurmTimes.moment(line.isJob() ? job.submitted() : line.start(), UNKNOWN);
            case START -> SlurmTimes.moment(line.start(), UNKNOWN);
            case END -> SlurmTimes.moment(line.end(), UNKNOWN);
            case NODE_LIST -> line.nodes().isEmpty() ? "None assigned" : HostLists.compress(line.nodes());
            case NODES, ALLOCATED_NODES, REQUESTED_NODES ->
                Integer.toString(line.isJob() ? job.nodes() : line.nodes().size());
            case TASKS -> line.isJob() ? "" : Integer.toString(line.tasks());
            case PEAK_MEMORY, MEAN_MEMORY ->
                line.isMeasured() ? row.run().peakMemory() / 1024 + (row.run().peakMemory() < 1024 ? "" : "K") : "";
            case USED_CPU, USER_CPU ->
                SlurmTimes.exact(line.isJob() || line.isMeasured() ? row.run().cpuSeconds() : 0);
            case HELD_CPU -> SlurmTimes.full(Math.floor(line.seconds()) * line.cpus());
            case HELD_CPU_RAW -> Long.toString(((long) line.seconds()) * line.cpus());
            case CLUSTER -> SlurmJob.CLUSTER;
            case ALLOCATED -> row.hasRun() ? row.resources() : "";
            default -> line.isJob() ? ofJob(row) : "";
        };
    }

    private String ofJob(Row row) {
        SlurmListing job = row.job();
        return switch (this) {
            case PARTITION -> job.partition();
            case DERIVED_EXIT ->
                row.run().steps().stream()
                                .mapToInt(SlurmListing.Step::status)
                                .max()
                                .orElse(0) + ":0";
            case LIMIT -> job.limit() == 0 ? "UNLIMITED" : SlurmTimes.full(job.limit());
            case LIMIT_RAW -> job.limit() == 0 ? "UNLIMITED" : Long.toString((long) job.limit() / 60);
            case REQUESTED_MEMORY ->
                row.details().memory() == 0
                        ? "0M"
                        : SlurmValues.memoryText(row.details().memory() * job.nodes());
            case USER, GROUP -> job.user();
            case QOS -> row.labels().qos();
            case COMMENT -> row.labels().comment();
            case SYSTEM_COMMENT -> row.run().message();
            case CONSTRAINTS -> row.labels().features();
            case REASON -> row.state() == SlurmState.PENDING ? row.reason() : "None";
            case FOLDER -> row.details().folder();
            case OUTPUT -> row.file(SlurmJob.Script::output);
            case ERROR -> row.file(SlurmJob.Script::error);
            case RESTARTS -> Integer.toString(row.element().restarts());
            case REQUESTED -> row.resources();
            case WAITED, PLANNED -> SlurmTimes.full((row.start() > 0 ? row.start() : row.now()) - job.submitted());
            default -> "";
        };
    }
}
