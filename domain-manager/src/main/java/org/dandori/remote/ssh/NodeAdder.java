package org.dandori.remote.ssh;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.doctor.Check;
import org.dandori.internal.text.InputException;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Client;
import org.dandori.remote.install.Release;
import org.dandori.remote.login.Logins;
import org.dandori.remote.login.SshConfig;

/** Adds many machines at once. One that fails holds up no other. */
public final class NodeAdder {
    private static final int AT_ONCE = 32;

    /** Opens one more connection to the manager. */
    public interface Dialer {
        Client connect() throws IOException, InterruptedException;
    }

    /**
     * What all hosts of one command share.
     *
     * @param force restart a busy node at once, and take one from another domain
     * @param agentOptions by flag; a switch has an empty value
     * @param filesOnly leave a running agent as it is, for an upgrade to hand its tasks to what has been installed
     */
    public record Setting(
            SshConfig config,
            Logins logins,
            Release release,
            boolean sudo,
            boolean force,
            Map<String, String> agentOptions,
            boolean filesOnly) {}

    /** What became of a machine. */
    public enum Change {
        ADDED,
        UPGRADED,
        RESTARTED,
        DEFERRED,
        UNCHANGED
    }

    /** @param node empty for a second name of a machine in the same command */
    public record Added(
            String node,
            Change change,
            int cpus,
            long memory,
            boolean tunnel,
            List<String> remarks,
            List<Check> warnings) {}

    /** Hears from many threads. */
    public interface Listener {
        void progress(HostList.Host host, String step);

        void added(HostList.Host host, Added added);

        void failed(HostList.Host host, String problem);
    }

    private NodeAdder() {}

    public static void add(List<HostList.Host> hosts, Setting setting, Dialer manager, Listener listener)
            throws IOException, InterruptedException {
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE, Threads.named("node-add"));
        try (Client shared = manager.connect()) {
            NodeListing listing = new NodeListing(shared);
            List<Callable<Boolean>> jobs = new ArrayList<>();
            for (HostList.Host host : hosts) {
                jobs.add(() -> addOne(host, setting, listing, manager, listener));
            }
            for (Future<Boolean> job : threads.invokeAll(jobs)) {
                job.get();
            }
        } catch (ExecutionException e) {
            throw new IllegalStateException(e.getCause());
        } finally {
            threads.shutdownNow();
        }
    }

    private static boolean addOne(
            HostList.Host host, Setting setting, NodeListing listing, Dialer manager, Listener listener)
            throws InterruptedException {
        try (Client client = manager.connect()) {
            listener.added(
                    host,
                    new NodeInstaller(setting, listing, client, host, step -> listener.progress(host, step)).run());
            return true;
        } catch (IOException | RefusedException | InputException e) {
            listener.failed(host, String.valueOf(e.getMessage()));
            return false;
        }
    }
}
