package org.dandori.internal.json;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.dandori.estimates.History;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.Replies;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Hello;
import org.dandori.internal.wire.Welcome;
import org.dandori.manager.core.output.Stored;
import org.dandori.releases.ProductClasses;

/**
 * Every type that is sent, stored or printed as a whole, by a description that never changes. What these contain is
 * found by itself, and so is every request. Add a line here for each new kind of file or row.
 */
final class Formats {
    private final Map<String, Type> all = new TreeMap<>();

    private Formats() {}

    static Map<String, Type> all() {
        Formats formats = new Formats();
        formats.addConnections();
        formats.addStore();
        formats.addFiles();
        formats.addCustomPolicies();
        formats.addPrinted();
        return formats.all;
    }

    private void addConnections() {
        for (Class<?> type : ProductClasses.ALL) {
            if (type.isRecord() && Request.class.isAssignableFrom(type)) {
                String streams = Request.Upload.class.isAssignableFrom(type)
                        ? "upload "
                        : Request.Download.class.isAssignableFrom(type) ? "download " : "request ";
                all.put(streams + Json.nameOf(type), type);
                all.put("reply to " + Json.nameOf(type), Replies.typeOf(type));
            }
        }
        for (Class<?> type : List.of(Hello.class, Welcome.class, Refusal.class, named("PeerPort.Collect"))) {
            all.put("message " + Json.nameOf(type), type);
        }
        all.put("message to an agent", ToAgent.class);
        all.put("message from an agent", FromAgent.class);
        all.put("message to a scheduler", ToScheduler.class);
        all.put("message from a scheduler", FromScheduler.class);
        all.put("message within a move", org.dandori.internal.protocol.admin.SuccessionRequest.MoveStep.class);
        all.put("message within a ring", named("RingTransport.Letter"));
        all.put("argument of a domain's process", named("DomainStart"));
    }

    /** A backup is a copy of the store, beside the manager's files. */
    private void addStore() {
        for (Class<?> type : List.of(
                org.dandori.manager.store.DomainIdentity.class,
                Stored.DomainRow.class,
                named("Certificate"),
                named("Backups.Taken"),
                Stored.SuccessionRow.class,
                named("EarlierManagers"),
                named("MoveRoutes.Ticket"),
                named("SuccessionRequest.BackupStatus"),
                named("Listeners.Listening"))) {
            all.put("stored setting " + Json.nameOf(type), type);
        }
        all.put("stored user", Stored.UserRow.class);
        all.put("stored node", Stored.NodeRow.class);
        all.put("stored usage", Stored.UsageRow.class);
        all.put("stored audit entry", Audit.Entry.class);
        all.put("stored submission", JobSpec.class);
        all.put("stored chunk", named("Chunk"));
        all.put("stored job", Stored.JobRow.class);
        all.put("stored task", Stored.TaskRow.class);
        all.put("stored file", FileEntry.class);
    }

    private void addFiles() {
        all.put("file of an agent's identity", org.dandori.agent.NodeIdentity.class);
        all.put("file of an agent's journal", FromAgent.Exited.class);
        all.put("file of an agent's epoch", named("ManagerConnection.Epoch"));
        all.put("file of an agent's label", named("PreparedMachine.Label"));
        all.put("file of an agent's chosen build", named("BuildFolder.ChosenBuild"));
        all.put("file of an agent's handover", named("Arrival.HandoverFile"));
        for (Class<?> type : ProductClasses.ALL) {
            if (type.isRecord() && type.getSimpleName().startsWith("Handed")) {
                all.put("note for an agent's next build " + Json.nameOf(type), type);
            }
        }
        all.put("file of a machine's speed", named("Machine.KeptSpeed"));
        all.put("file of a parked task", named("SavedFiles"));
        all.put("file of held contents", named("FirstReleasePins.Line"));
        all.put("file of an enlisted machine", named("MachineRegister.Entry"));
        all.put("file of a Slurm pool", named("Pool"));
        all.put("file of a task's record in .dandori", named("OutputRecord"));
        all.put("file of an attempt with open outputs", named("OpenOutputs.OpenAttempt"));
        all.put("file of an output folder's contents in .dandori", named("OutputTree.OutputContents"));
        all.put("file of an output that is set aside in .dandori", named("SetAside.OutputJournal"));
        all.put("file of a task's children in .dandori", named("SpawnNotes.SpawnNote"));
        all.put("file of a job's swept values in .dandori", named("SweepCheck.SweepNote"));
        all.put("file of a first rank's run in .dandori", named("Making"));
        all.put("file of the recorded domain", RecordedDomain.class);
        all.put("file of a login", Credential.class);
        all.put("file of an arriving domain", named("Arrival"));
        all.put("file of a replaced manager", named("Forwarding"));
        all.put("file of the latest manager among backups", named("ManagerTerm"));
        all.put("file of a manager's new addresses", named("NewAddresses"));
        all.put("file of the nodes that have not followed", named("StrayNodes.Sought"));
        all.put("file of a domain's settings", named("DomainSettings"));
        all.put("file of a domain's successor", named("Builds.Successor"));
        all.put("file of SSH options", named("OtherMachines.SshOptions"));
        all.put("file of the default policy", named("PolicyChoice.Preference"));
        all.put("file of the dashboard's logins", named("LoginBook.Kept"));
        all.put("file of the dashboard's port", named("DashboardCommand.LastPort"));
        all.put("file of what to do when a job ends", named("EndAction"));
        all.put("file of learned times", History.Saved.class);
    }

    private void addCustomPolicies() {
        all.put("policy's call", named("Lines.Call"));
        all.put("policy's answer", named("Lines.Answer"));
        all.put("policy's question", named("Lines.Question"));
        all.put("policy's times", named("Lines.Times"));
        all.put("policy's files", named("Lines.FileList"));
        all.put("policy's routes", named("Lines.Routes"));
        all.put("policy's other jobs", named("Lines.OtherJobs"));
    }

    private void addPrinted() {
        all.put("printed by nodes", named("NodesCommand.NodeJson"));
        all.put("printed by node upgrade", named("NodeUpgradeCommand.Result"));
        all.put("printed by a rehearsal", named("Rehearsal"));
        all.put("printed by doctor", named("DoctorCommand.Report"));
        all.put("printed by users", named("UsersCommand.UserJson"));
        all.put("printed by teams", named("TeamsCommand.TeamJson"));
        all.put("sent when a job ends", named("EndReport"));
        all.put("printed by why", named("WhyCommand.Reply"));
        all.put("printed by origin", named("OriginCommand.Reply"));
        all.put("printed by clean", named("CleanCommand.Reply"));
        all.put("printed by cancel", named("ControlCommand.Outcome"));
        all.put("printed by policy check", named("PolicyCheckCommand.Report"));
        all.put("printed by simulate", named("Comparison.Summary"));
        all.put("printed by node add", named("OtherMachines.Outcome"));
        all.put("printed by node add --dry-run", named("OtherMachines.Planned"));
    }

    /** For records that this package cannot see. They may move freely; one that is renamed is renamed here too. */
    private static Class<?> named(String name) {
        List<Class<?>> found = ProductClasses.ALL.stream()
                .filter(type ->
                        type.isRecord() && WireNames.withoutPackage(type).equals(name))
                .toList();
        assertThat(found).as("records named %s", name).hasSize(1);
        return found.get(0);
    }
}
