package org.dandori.cli.slurm.show;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.cli.slurm.options.SlurmTimes;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.internal.protocol.slurm.SlurmListing;
import org.dandori.internal.protocol.slurm.SlurmNode;
import org.dandori.internal.slurm.Indexes;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.internal.text.Printable;

/** What {@code scontrol show} prints: for each thing, lines of {@code Key=value}. */
public final class Descriptions {
    /** How long {@code squeue} and {@code scontrol} still list a job that has ended. */
    public static final int LISTED_SECONDS = 300;

    private static final String UNKNOWN = "Unknown";

    private Descriptions() {}

    public static void print(PrintStream out, List<String> lines, boolean oneLine) {
        out.print(lines.stream()
                .map(Printable::line)
                .collect(Collectors.joining(oneLine ? " " : "\n   ", "", oneLine ? "\n" : "\n\n")));
    }

    /** @param self the user who asks */
    public static List<String> of(Row row, String self) {
        SlurmListing job = row.job();
        SlurmListing.Details details = row.details();
        SlurmListing.Run run = row.run();
        Function<QueueField, String> shown = field -> field.of(row);
        String array = row.indexes().isEmpty()
                ? ""
                : " ArrayJobId=" + job.job() + " ArrayTaskId=" + row.indexes()
                        + (job.throttle() == 0 ? "" : " ArrayTaskThrottle=" + job.throttle());
        String account = job.user() + "(" + (job.user().equals(self) ? RowFilter.ownNumber() : "0") + ")";
        double eligible = details.conditions().held()
                ? 0
                : Math.max(job.submitted(), details.conditions().begin());
        List<String> lines = new ArrayList<>(List.of(
                "JobId=" + row.element().number() + array + " JobName=" + job.name(),
                "UserId=" + account + " GroupId=" + account + " MCS_label=N/A",
                "Priority=" + shown.apply(QueueField.PRIORITY) + " Nice=0 Account="
                        + row.labels().account() + " QOS=" + row.labels().qos(),
                "JobState=" + row.state() + " Reason=" + row.reason() + " Dependency="
                        + shown.apply(QueueField.DEPENDENCY),
                "Requeue=" + shown.apply(QueueField.REQUEUE) + " Restarts="
                        + row.element().restarts() + " BatchFlag="
                        + (details.job().script() == null ? 0 : 1) + " Reboot=0 ExitCode=" + run.exit() + ":"
                        + run.signal(),
                "RunTime=" + SlurmTimes.full(run.seconds()) + " TimeLimit="
                        + (job.limit() == 0 ? "UNLIMITED" : SlurmTimes.full(job.limit())) + " TimeMin=N/A",
                "SubmitTime=" + shown.apply(QueueField.SUBMITTED) + " EligibleTime="
                        + SlurmTimes.moment(eligible, UNKNOWN),
                "StartTime=" + SlurmTimes.moment(row.start(), UNKNOWN) + " EndTime="
                        + SlurmTimes.moment(row.end(), UNKNOWN) + " Deadline=N/A",
                "Partition=" + job.partition() + " AllocNode:Sid=" + details.host() + ":0",
                "NodeList=" + row.nodeList()));
        if (row.hasRun()) {
            lines.add("BatchHost=" + run.nodes().get(0));
        }
        lines.addAll(List.of(
                "NumNodes=" + job.nodes() + " NumCPUs=" + row.cpus() + " NumTasks=" + row.tasks() + " CPUs/Task="
                        + shown.apply(QueueField.CPUS_PER_TASK) + " ReqB:S:C:T=0:0:*:*",
                "TRES=" + row.resources(),
                "MinCPUsNode=" + shown.apply(QueueField.LEAST_CPUS) + " MinMemoryNode="
                        + SlurmValues.memoryText(details.memory()) + " MinTmpDiskNode=0",
                "Features=" + shown.apply(QueueField.FEATURES) + " DelayBoot=00:00:00",
                "Command=" + shown.apply(QueueField.COMMAND),
                "WorkDir=" + details.folder()));
        Stream.of(
                        "Comment=" + row.labels().comment(),
                        "SystemComment=" + run.message(),
                        "StdErr=" + shown.apply(QueueField.ERROR),
                        "StdIn=" + shown.apply(QueueField.INPUT),
                        "StdOut=" + shown.apply(QueueField.OUTPUT),
                        "TresPerNode=" + row.labels().gres())
                .filter(line -> line.indexOf('=') < line.length() - 1)
                .forEach(lines::add);
        return lines;
    }

    public static List<String> of(SlurmNode node) {
        Function<NodeField, String> shown = field -> field.of(node);
        String use = node.usedCpus() == 0 ? "IDLE" : node.usedCpus() < node.cpus() ? "MIXED" : "ALLOCATED";
        List<String> lines = new ArrayList<>(List.of(
                "NodeName=" + node.name() + " Arch=" + node.arch() + " CoresPerSocket=1",
                "CPUAlloc=" + node.usedCpus() + " CPUEfctv=" + node.cpus() + " CPUTot=" + node.cpus() + " CPULoad="
                        + shown.apply(NodeField.LOAD),
                "AvailableFeatures=" + shown.apply(NodeField.FEATURES),
                "ActiveFeatures=" + shown.apply(NodeField.FEATURES),
                "Gres=" + shown.apply(NodeField.GPUS),
                "NodeAddr=" + node.address() + " NodeHostName=" + node.host(),
                "RealMemory=" + shown.apply(NodeField.MEMORY) + " AllocMem=" + shown.apply(NodeField.USED_MEMORY)
                        + " FreeMem=" + shown.apply(NodeField.FREE_MEMORY) + " Sockets=" + node.cpus() + " Boards=1",
                "State=" + (node.up() ? use + (node.open() ? "" : "+DRAIN") : "DOWN+NOT_RESPONDING")
                        + " ThreadsPerCore=1 TmpDisk=0 Weight=1 Owner=N/A MCS_label=N/A",
                "Partitions="
                        + Partition.of(List.of(node)).stream()
                                .map(Partition::name)
                                .collect(Collectors.joining(",")),
                "CfgTRES=cpu=" + node.cpus() + ",mem=" + shown.apply(NodeField.MEMORY) + "M,billing=" + node.cpus()
                        + (node.gpus() == 0 ? "" : ",gres/gpu=" + node.gpus())));
        if (!node.note().isEmpty()) {
            lines.add("Reason=" + node.note());
        }
        return lines;
    }

    public static List<String> of(Partition partition) {
        return List.of(
                "PartitionName=" + partition.name(),
                "AllowGroups=ALL AllowAccounts=ALL AllowQos=ALL",
                "AllocNodes=ALL Default=" + (partition.isDefault() ? "YES" : "NO") + " QoS=N/A",
                "DefaultTime=NONE DisableRootJobs=NO ExclusiveUser=NO GraceTime=0 Hidden=NO",
                "MaxNodes=UNLIMITED MaxTime=UNLIMITED MinNodes=0 LLN=NO MaxCPUsPerNode=UNLIMITED",
                "Nodes=" + Row.orNull(partition.nodeList()),
                "State=UP TotalCPUs=" + partition.sum(SlurmNode::cpus) + " TotalNodes="
                        + partition.nodes().size() + " SelectTypeParameters=NONE",
                "DefMemPerNode=UNLIMITED MaxMemPerNode=UNLIMITED");
    }

    /** The settings that clients look for. */
    public static Map<String, String> settings() {
        return new TreeMap<>(Map.of(
                "AccountingStorageType",
                "accounting_storage/slurmdbd",
                "ClusterName",
                SlurmJob.CLUSTER,
                "JobRequeue",
                "1",
                "KillWait",
                SlurmJob.GRACE.toSeconds() + " sec",
                "MaxArraySize",
                Integer.toString(Indexes.LIMIT),
                "MaxJobCount",
                "100000",
                "MinJobAge",
                LISTED_SECONDS + " sec",
                "MpiDefault",
                "none",
                "SelectType",
                "select/cons_tres",
                "SLURM_VERSION",
                SlurmJob.VERSION));
    }
}
