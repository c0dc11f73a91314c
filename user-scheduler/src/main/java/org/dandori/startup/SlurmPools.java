package org.dandori.startup;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.wire.Client;
import org.dandori.remote.install.Release;
import org.dandori.remote.login.Destination;
import org.dandori.remote.login.Hop;
import org.dandori.remote.login.LocalPrograms;
import org.dandori.remote.login.SavedLogin;
import org.dandori.remote.login.Shell;
import org.dandori.remote.login.SshConnection;
import org.dandori.remote.slurm.Pool;
import org.dandori.remote.slurm.PoolKey;
import org.dandori.remote.slurm.PoolRequest;
import org.dandori.remote.slurm.PoolSetup;
import org.jspecify.annotations.Nullable;

/** The commands' way to pools of nodes borrowed from Slurm. */
public final class SlurmPools {
    /**
     * A pool as the user asks for it.
     *
     * @param loginHost empty where Slurm's commands are on this machine
     */
    public record Wish(
            String name,
            String loginHost,
            List<String> sbatchOptions,
            int most,
            double idle,
            double margin,
            String accept) {
        public Wish {
            Pool.check(name, sbatchOptions);
        }

        private Pool pool(
                String folder, Map<String, String> environment, @Nullable SavedLogin login, @Nullable PoolKey key) {
            return new Pool(name, sbatchOptions, most, idle, margin, accept, folder, environment, login, "", key);
        }
    }

    /** @param queued for each allocation that waits, Slurm's reason */
    public record Status(String name, int most, int running, List<String> queued, String problem) {}

    private SlurmPools() {}

    /**
     * @param thisHost this machine, as the manager is to dial it; empty if the manager runs here under this account, and
     *     so needs no key to act as it
     */
    public static void add(
            Client client,
            OtherMachines machines,
            Wish wish,
            String thisHost,
            Map<String, String> environment,
            Consumer<String> progress)
            throws IOException {
        try (Release release = machines.release()) {
            Setter setter = new Setter(client, release, wish, !thisHost.isEmpty(), progress);
            if (wish.loginHost().isEmpty()) {
                Shell shell = LocalPrograms.localShell(environment);
                Map<String, String> variables = PoolSetup.slurmVariables(environment);
                PoolSetup.requireSlurm(shell, variables);
                Destination self =
                        thisHost.isEmpty() ? null : new Destination(System.getProperty("user.name"), thisHost, 0);
                setter.set(
                        shell,
                        variables,
                        self == null
                                ? null
                                : SavedLogin.toThisMachine(machines.config().route(self)));
                return;
            }
            progress.accept("connecting");
            List<Hop> route = machines.config().route(Destination.parse(wish.loginHost()));
            try (SshConnection connection = machines.logins().open(route)) {
                Map<String, String> variables = PoolSetup.slurmVariables(connection);
                PoolSetup.requireSlurm(connection, variables);
                setter.set(connection, variables, new SavedLogin(route, connection.hostKeys()));
            }
        }
    }

    private record Setter(Client client, Release release, Wish wish, boolean needsKey, Consumer<String> progress) {
        void set(Shell shell, Map<String, String> variables, @Nullable SavedLogin login) throws IOException {
            String folder = PoolSetup.install(shell, client, wish.name(), release, progress);
            progress.accept("asking Slurm");
            if (!needsKey || login == null) {
                client.call(new PoolRequest.SetPool(wish.pool(folder, variables, login, null)));
                return;
            }
            PoolKey key = PoolKey.authorizeOn(shell);
            try {
                client.call(new PoolRequest.SetPool(wish.pool(folder, variables, login.direct(), key)));
            } catch (RefusedException refused) {
                key.revokeOn(shell);
                throw refused;
            }
        }
    }

    public static List<Status> list(Client client) throws IOException {
        return client.call(new PoolRequest.ListPools()).pools().stream()
                .map(pool -> new Status(pool.name(), pool.most(), pool.running(), pool.queued(), pool.problem()))
                .toList();
    }

    /** Returns why its jobs may still be in Slurm; empty if they were cancelled. */
    public static String remove(Client client, String name) throws IOException {
        return client.call(new PoolRequest.RemovePool(name)).problem();
    }
}
