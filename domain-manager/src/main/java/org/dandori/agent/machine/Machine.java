package org.dandori.agent.machine;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.dandori.internal.home.PrivateFiles;
import oshi.SystemInfo;

/** What this machine has, within the limits that the agent was started under. */
public final class Machine {
    private static final Duration SPEED_KEPT = Duration.ofDays(7);

    private final SystemInfo system = new SystemInfo();
    private final Confinement confinement = Confinement.ofThisProcess();

    /** @param measured milliseconds since 1970 */
    record KeptSpeed(double speed, double reference, long measured) {}

    public SystemInfo system() {
        return system;
    }

    /** The CPUs of its affinity mask, or as many as its quota can keep busy. */
    public int cpus() {
        return (int) Math.min(Runtime.getRuntime().availableProcessors(), Math.ceil(confinement.cpus()));
    }

    /** The CPUs that other programs have to themselves when so many are offered. */
    public int spareCpus(int offered) {
        return Math.max(0, system.getHardware().getProcessor().getLogicalProcessorCount() - offered);
    }

    public long memory() {
        return Math.min(system.getHardware().getMemory().getTotal(), confinement.memory());
    }

    /**
     * The speed of each of so many CPUs when all are busy: the benchmark's, slowed by any CPU quota.
     *
     * @param cache keeps the benchmark's result for a week
     */
    public double speed(int cpus, Path cache) {
        double speed = benchmark(cache) * Math.min(1, confinement.cpus() / cpus);
        return Math.max(0.001, Math.round(speed * 1000) / 1000.0);
    }

    private static synchronized double benchmark(Path cache) {
        long now = System.currentTimeMillis();
        KeptSpeed kept;
        try {
            kept = PrivateFiles.read(cache, KeptSpeed.class).orElse(null);
        } catch (IOException damaged) {
            kept = null;
        }
        if (kept != null
                && kept.reference() == Speed.REFERENCE
                && Math.abs(now - kept.measured()) < SPEED_KEPT.toMillis()) {
            return kept.speed();
        }
        double speed = Speed.measure();
        try {
            PrivateFiles.write(cache, new KeptSpeed(speed, Speed.REFERENCE, now));
        } catch (IOException full) {
            // It is measured again next time.
        }
        return speed;
    }

    /** As {@code uname -m} says it on Linux. */
    public static String arch() {
        String arch = System.getProperty("os.arch");
        return arch.equals("amd64") ? "x86_64" : arch;
    }

    public static String os() {
        String name = System.getProperty("os.name").toLowerCase(Locale.ROOT);
        return name.startsWith("mac") ? "macos" : name.split(" ", 2)[0];
    }

    /** Its own addresses: IPv4 before IPv6, and loopback last. */
    public static List<String> addresses() {
        try {
            return NetworkInterface.networkInterfaces()
                    .sorted(Comparator.comparingInt(NetworkInterface::getIndex))
                    .flatMap(NetworkInterface::inetAddresses)
                    .filter(address -> !address.isLinkLocalAddress())
                    .sorted(Comparator.comparing(InetAddress::isLoopbackAddress)
                            .thenComparing(address -> !(address instanceof Inet4Address)))
                    .map(address -> address.getHostAddress().split("%", 2)[0])
                    .toList();
        } catch (SocketException noNetwork) {
            return List.of();
        }
    }
}
