package org.dandori.internal.protocol.doctor;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/**
 * One thing found about a machine.
 *
 * @param subject cgroups, owner, lingering, gpus, snapshots, containers, clock or disk
 * @param remedy the command that mends it; empty if there is nothing to do
 */
public record Check(String subject, Level level, String finding, String remedy) {
    public enum Level {
        OK,
        /** Something is missing that most tasks and owners do without. */
        NOTE,
        WARNING;

        @JsonValue
        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The agent does not know what its machine is called where the remedy is typed, and leaves placeholders. */
    public Check naming(String host, String node) {
        return new Check(
                subject,
                level,
                finding,
                remedy.replace("--sudo HOST", "--sudo " + host).replace("node set NODE", "node set " + node));
    }

    public static Check ok(String subject, String finding) {
        return new Check(subject, Level.OK, finding, "");
    }

    public static Check note(String subject, String finding, String remedy) {
        return new Check(subject, Level.NOTE, finding, remedy);
    }

    public static Check warning(String subject, String finding, String remedy) {
        return new Check(subject, Level.WARNING, finding, remedy);
    }
}
