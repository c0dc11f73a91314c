package org.dandori.hosts;

import java.nio.file.Path;
import java.util.List;

/** One workstation of a {@link Network}. Its accounts are root, alice (who may sudo) and bob. */
public final class Host {
    private final String name;
    private final List<String> arguments;
    private Tools.Held running;

    Host(String name, List<String> arguments) {
        this.name = name;
        this.arguments = arguments;
        running = Tools.Held.start("hosts.sh", arguments);
    }

    public String name() {
        return name;
    }

    public String address() {
        return running.ready();
    }

    /** Runs a script there as root and returns what it prints; fails the test if the script fails. */
    public String run(String script) {
        return runAs("root", script);
    }

    public String runAs(String account, String script) {
        String home = account.equals("root") ? "/root" : "/home/" + account;
        String enter = "exec nsenter --all --target %d setpriv --reuid %s --regid %s --init-groups env -i -C %s HOME=%s"
                + " PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin sh -c \"$0\"";
        return Tools.run("sh", "-c", enter.formatted(firstProcess(), account, account, home, home), script);
    }

    /** The words that run a further command there, as root. */
    public List<String> enter() {
        return List.of("nsenter", "--all", "--target", Long.toString(firstProcess()));
    }

    /** As {@link #enter}, but only the network is the host's: files and process ids stay this machine's. */
    public List<String> enterNetwork() {
        return List.of("nsenter", "--net", "--target", Long.toString(firstProcess()));
    }

    /** Where this JVM finds the file that the host knows by an absolute path. */
    public Path file(String path) {
        return Path.of("/proc/" + firstProcess() + "/root" + path);
    }

    /** Slows the host's link in both directions. */
    public void limit(int megabitsPerSecond) {
        String shaper = " root tbf rate " + megabitsPerSecond + "mbit burst 256kb latency 100ms";
        run("tc qdisc replace dev eth0" + shaper);
        Tools.run("sh", "-c", "PATH=$PATH:/usr/sbin; tc qdisc replace dev " + switchPort() + shaper);
    }

    /** Pulls the network cable, or plugs it in again. */
    public void connect(boolean connected) {
        Tools.run("sh", "-c", "PATH=$PATH:/usr/sbin; ip link set " + switchPort() + (connected ? " up" : " down"));
    }

    /** Kills every process there; the disks stay. */
    public void switchOff() {
        running.end();
    }

    public void reboot() {
        switchOff();
        running = Tools.Held.start("hosts.sh", arguments);
    }

    private String switchPort() {
        String[] parts = address().split("\\.", -1);
        return "dandori" + parts[2] + "-" + parts[3];
    }

    private long firstProcess() {
        return running.process().children().findFirst().orElseThrow().pid();
    }
}
