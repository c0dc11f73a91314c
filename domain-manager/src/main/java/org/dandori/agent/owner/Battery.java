package org.dandori.agent.owner;

import com.sun.jna.Platform;
import java.io.File;
import java.nio.file.Path;
import org.dandori.agent.machine.Machine;
import org.dandori.agent.process.Proc;

/** Whether the machine runs on its battery. */
final class Battery {
    private Battery() {}

    static boolean isInUse(Machine machine) {
        return Platform.isLinux()
                ? isInUse(Path.of("/sys/class/power_supply"))
                : machine.system().getHardware().getPowerSources().stream()
                        .anyMatch(source -> source.isDischarging() && !source.isPowerOnLine());
    }

    /** OSHI would count a wireless mouse's battery, and does not see the mains on Linux. */
    static boolean isInUse(Path supplies) {
        File[] found = supplies.toFile().listFiles();
        boolean discharging = false;
        for (File supply : found == null ? new File[0] : found) {
            if (read(supply, "scope").equals("Device")) {
                continue;
            }
            String type = read(supply, "type");
            if (type.equals("Battery")) {
                discharging |= read(supply, "status").equals("Discharging");
            } else if (type.equals("Mains") && read(supply, "online").matches("[12]")) {
                // A battery may discharge on purpose down to a limit that spares it. A USB port proves nothing: it is
                // online also while the laptop charges a phone.
                return false;
            }
        }
        return discharging;
    }

    private static String read(File supply, String attribute) {
        return Proc.read(supply + "/" + attribute).strip();
    }
}
