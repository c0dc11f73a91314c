package org.dandori.startup;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.dandori.internal.wire.Client;
import org.dandori.remote.install.Release;
import org.dandori.remote.login.Destination;
import org.dandori.remote.login.Hop;
import org.dandori.remote.login.LocalPrograms;
import org.dandori.remote.login.SavedLogin;
import org.dandori.remote.login.Shell;
import org.dandori.remote.login.SshConnection;
import org.dandori.remote.slurm.Pool;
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

        private Pool pool(String folder, Map<String, String> environment, @Nullable SavedLogin login) {
            return new Pool(name, sbatchOptions, most, idle, margin, accept, folder, environment, login);
        }
    }

    /** @param queued for each allocation that waits, Slurm's reason */
    public record Status(String name, int most, int running, List<String> queued, String problem) {}

    private SlurmPools() {}

    public static void add(
            Client client,
            OtherMachines machines,
            Wish wish,
            Map<String, String> environment,
            Consumer<String> progress)
            throws IOException {
        Pool pool;
        try (Release release = machines.release()) {
            if (wish.loginHost().isEmpty()) {
                Shell shell = LocalPrograms.localShell(environment);
                Map<String, String> variables = PoolSetup.slurmVariables(environment);
                PoolSetup.requireSlurm(shell, variables);
                pool = wish.pool(PoolSetup.install(shell, client, wish.name(), release, progress), variables, null);
            } else {
                progress.accept("connecting");
                List<Hop> route = machines.config().route(Destination.parse(wish.loginHost()));
                try (SshConnection connection = machines.logins().open(route)) {
                    Map<String, String> variables = PoolSetup.slurmVariables(connection);
                    PoolSetup.requireSlurm(connection, variables);
                    String folder = PoolSetup.install(connection, client, wish.name(), release, progress);
                    pool = wish.pool(folder, variables, new SavedLogin(route, connection.hostKeys()));
                }
            }
        }
        progress.accept("asking Slurm");
        client.call(new PoolRequest.SetPool(pool));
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
