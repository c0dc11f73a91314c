package org.dandori.remote.slurm;

import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.Confidential;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.remote.login.SavedLogin;
import org.jspecify.annotations.Nullable;

/**
 * Leave to borrow nodes from a Slurm cluster. They form the group {@code name}, each named after it and its job.
 *
 * @param most allocations at a time, queued ones included
 * @param idle seconds without a task after which one is given back
 * @param margin seconds before one ends at which its tasks move off; 0 to choose by its time limit
 * @param accept whose tasks its agents run; empty for the agent's default
 * @param folder on the cluster's shared disk: holds the dandori command and the jobs' logs
 * @param environment for Slurm's commands
 * @param login the host on which to run them; null for the manager's own
 * @param owner the admin whose tasks it serves; empty for the founder. The manager fills it in
 * @param key null if the manager's account has its own way to log in
 */
public record Pool(
        String name,
        @Confidential List<String> sbatchOptions,
        int most,
        double idle,
        double margin,
        String accept,
        String folder,
        @Confidential Map<String, String> environment,
        @Confidential @Nullable SavedLogin login,
        String owner,
        @Confidential @Nullable PoolKey key) {
    private static final double USUAL_MARGIN = 120;

    /** Refuses what would not give one agent on one node in a job that the pool can find again. */
    public static void check(String name, List<String> sbatchOptions) {
        if (!name.matches("\\p{Alnum}[\\w-]{0,39}")) {
            throw new InputException(Printable.quote(name) + " cannot name a pool; use letters, digits, - and _");
        }
        for (int i = 0; i < sbatchOptions.size(); i++) {
            String option = sbatchOptions.get(i);
            String whole = option
                    + (option.matches("-N|--nodes") && i + 1 < sbatchOptions.size() ? sbatchOptions.get(i + 1) : "");
            if (whole.matches("(-N|--nodes).*") && !whole.matches("(-N|--nodes=?)1(-1)?")) {
                throw new InputException("each allocation is one node, so leave out " + Printable.quote(option)
                        + "; --max says how many to borrow");
            }
            if (option.matches("-[aJWM].*|--(array|job-name|wait|wrap|test-only|clusters?|requeue)(=.*)?|:")) {
                throw new InputException("a pool cannot use the sbatch option " + Printable.quote(option));
            }
        }
    }

    /**
     * As the manager keeps it for an admin who is not its own account. That admin may name no program, file or
     * ssh-agent on the manager's machine, so Slurm's commands run over SSH, with the key that they have sent.
     */
    Pool ownedBy(String admin) {
        if (login == null || key == null) {
            throw new InputException("only the manager's own account can set up a pool without a login and a key");
        }
        return new Pool(name, sbatchOptions, most, idle, margin, accept, folder, environment, login.bare(), admin, key);
    }

    double marginFor(Allocation allocation) {
        return margin > 0 ? margin : Math.min(USUAL_MARGIN, allocation.limit() / 4);
    }

    String nodeOf(String job) {
        return name + "-" + job;
    }
}
