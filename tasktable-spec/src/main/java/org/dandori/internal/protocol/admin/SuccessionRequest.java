package org.dandori.internal.protocol.admin;

import java.util.List;
import org.dandori.internal.json.Ability;
import org.dandori.internal.json.NewerPart;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;
import org.jspecify.annotations.Nullable;

/** What admins ask so that the domain outlasts its manager's machine. */
public sealed interface SuccessionRequest<R> extends Request<R>, NewerPart {
    @Override
    default Ability ability() {
        return Ability.SUCCESSION;
    }

    @Override
    default String options() {
        return "scheduled backups, 'domain move' or 'domain resume'";
    }

    /**
     * Takes a backup at once, and changes nothing unless that succeeds. A null leaves a setting as it is.
     *
     * @param folder on the manager's machine; empty ends the schedule
     * @param every seconds
     */
    record ScheduleBackups(
            @Nullable String folder, @Nullable Double every) implements SuccessionRequest<BackupStatus> {}

    record GetBackups() implements SuccessionRequest<BackupStatus>, Request.Reading {}

    /**
     * Stored, so add fields and rename none.
     *
     * @param folder empty if there is no schedule
     * @param newest the file of the last backup that was taken and verified, at {@code taken}
     * @param problem why the last try failed; empty if it did not
     * @param sameDisk the folder would be lost with the store
     */
    record BackupStatus(
            String folder, double every, String newest, double taken, long bytes, String problem, boolean sameDisk) {
        public static final BackupStatus NONE = new BackupStatus("", 0, "", 0, 0, "", false);

        public BackupStatus failing(String why) {
            return new BackupStatus(folder, every, newest, taken, bytes, why, sameDisk);
        }
    }

    /** Says that the domain has no other manager, which ends any wait for one. */
    record ResumeDomain() implements SuccessionRequest<Done> {}

    /**
     * Gives the domain to another machine. The manager sends a stream with its logs and files, and waits for
     * {@link MoveStep.Pause}. Then it serves nobody else, sends a stream with the rest, and waits for
     * {@link MoveStep.HandOver}, which it answers with {@link Done}. If the connection ends before that, it goes on as it
     * was.
     */
    record MoveDomain(String to) implements SuccessionRequest<Done>, Request.Channel<Done> {}

    /** What follows {@link MoveDomain}. */
    sealed interface MoveStep {
        record Pause() implements MoveStep {}

        /** @param ticket the secret that lets the waiting manager start */
        record HandOver(String host, List<String> addresses, String ticket) implements MoveStep {}
    }
}
