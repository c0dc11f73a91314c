package org.dandori.agent.parallel;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dandori.internal.protocol.agent.ToAgent;

/**
 * Tells the launchers of Open MPI 4, Open MPI 5 and MPICH to use a task's ranks. All three are told at once, through
 * variables, since which of them the task will find is not known before its set-up and its scripts have run. Most of
 * these only replace defaults: the user's variables and options win.
 */
public final class MpiSettings {
    public static final String LOGIN = "dandori-login";

    /** Networks of containers and virtual machines, which have the same addresses on every machine. */
    private static final String LOCAL_NETWORKS = "127.0.0.0/8,docker0,virbr0,lxcbr0,lxdbr0,podman0,cni0";

    private final Path exchange;
    private final List<String> addresses;
    private final Map<String, String> variables;

    /** @param exchange rank 0's own folder, which goes with the task */
    MpiSettings(Path exchange, List<String> addresses, Map<String, String> variables) {
        this.exchange = exchange;
        this.addresses = addresses;
        this.variables = variables;
    }

    /** Adds the variables, and returns the files that they name. */
    List<Path> apply(Path login) throws IOException {
        Path slots = hostFile("hosts", " slots=1");
        Path counts = hostFile("hosts.mpich", ":1");
        // First, while the variables are still the user's own.
        daemonNetworks();
        networks("OMPI_MCA_oob_tcp_if_");
        networks("OMPI_MCA_btl_tcp_if_");
        openMpi4(slots);
        openMpi5(slots);
        mpich(counts, login);
        keepSessionsInTheRanksFolder();
        allowRoot();
        return List.of(slots, counts);
    }

    /**
     * For a command that runs on every rank. A launcher that it calls after all, by whatever path, finds only a host
     * that it must log in to, and the login refuses. An MPI program that is started by itself is not affected.
     */
    List<Path> catchLaunchers(Path login) throws IOException {
        Path slots = Files.writeString(exchange.resolve("hosts"), "rank-1 slots=4096\n");
        Path counts = Files.writeString(exchange.resolve("hosts.mpich"), "rank-1\n");
        variables.put("OMPI_MCA_orte_default_hostfile", slots.toString());
        variables.put("PRTE_MCA_prte_default_hostfile", slots.toString());
        String agent = asAgent(login);
        defaults("OMPI_MCA_", Map.of("plm_rsh_agent", agent, "if_base_do_not_resolve", "1"));
        variables.putIfAbsent("PRTE_MCA_plm_ssh_agent", agent);
        mpich(counts, login);
        allowRoot();
        return List.of(slots, counts, Files.createFile(exchange.resolve("on-every-rank")));
    }

    /**
     * Open MPI's programs of one account share a session folder on a machine, which each deletes as it ends, though
     * another may be starting. And an mpirun that is killed leaves its own, so that must lie where the agent clears up.
     */
    void keepSessionsInTheRanksFolder() {
        variables.putIfAbsent("OMPI_MCA_orte_tmpdir_base", exchange.toString());
        variables.putIfAbsent("PRTE_MCA_prte_tmpdir_base", exchange.toString());
    }

    /** In a Slurm job the launchers find the nodes by themselves, and reach them through {@code srun}. */
    public static void forSlurm(List<ToAgent.Peer> peers, Map<String, String> variables) {
        MpiSettings settings = new MpiSettings(
                Path.of("/"), peers.isEmpty() ? List.of(Peers.LOOPBACK) : Peers.addresses(peers), variables);
        settings.allowRoot();
        // The job has a share of the node's CPUs and no particular ones, so every job would bind to the first.
        variables.putIfAbsent("OMPI_MCA_hwloc_base_binding_policy", "none");
        variables.putIfAbsent("PRTE_MCA_hwloc_default_binding_policy", "none");
        if (!peers.isEmpty()) {
            // MPICH would give every process the first node's GPUs. The other variables reach them through srun.
            variables.putIfAbsent("HYDRA_ENV", "none");
            settings.daemonNetworks();
            settings.networks("OMPI_MCA_oob_tcp_if_");
            settings.networks("OMPI_MCA_btl_tcp_if_");
        }
        if (peers.stream().map(ToAgent.Peer::addresses).distinct().count() < peers.size()) {
            // Two daemons on one machine would give their shared memory the same names, and hang in two-level
            // collectives.
            settings.defaults("OMPI_MCA_", Map.of("btl", "self,tcp", "coll", "^han"));
        }
    }

    /** Has Open MPI call this program for each node of a Slurm job, in place of one {@code srun} for all. */
    public static void logInWith(Path login, Map<String, String> variables) {
        MpiSettings settings = new MpiSettings(Path.of("/"), List.of(), variables);
        // The daemons on the other nodes start nothing, but end unless they find one of these programs too.
        String agent = asAgent(login) + ":/bin/false";
        settings.defaults(
                "OMPI_MCA_",
                Map.of(
                        "plm", "rsh",
                        "plm_rsh_agent", agent,
                        "plm_rsh_no_tree_spawn", "1",
                        "orte_leave_session_attached", "1"));
        settings.defaults(
                "PRTE_MCA_",
                Map.of(
                        "plm", "ssh",
                        "plm_ssh_agent", agent,
                        "plm_ssh_no_tree_spawn", "1",
                        "prte_leave_session_attached", "1"));
    }

    /** Open MPI splits this setting into words, and the bare name is lost if a script sets a PATH of its own. */
    private static String asAgent(Path login) {
        return login.toString().matches("[^\\s:]+") ? login.toString() : LOGIN;
    }

    /** Whose account runs a task is the node's choice, not the user's. */
    private void allowRoot() {
        for (String consent : List.of("_ALLOW_RUN_AS_ROOT", "_ALLOW_RUN_AS_ROOT_CONFIRM")) {
            variables.put("OMPI" + consent, "1");
            variables.put("PRTE" + consent, "1");
        }
    }

    private void openMpi4(Path hosts) {
        variables.put("OMPI_MCA_orte_default_hostfile", hosts.toString());
        defaults(
                "OMPI_MCA_",
                Map.of(
                        "plm", "rsh",
                        "ras", "^slurm,gridengine,tm",
                        "plm_rsh_agent", LOGIN,
                        "plm_rsh_no_tree_spawn", "1",
                        "orte_leave_session_attached", "1",
                        "if_base_do_not_resolve", "1",

                        // Each daemon believes that it has the whole machine, and would bind to the first core.
                        "hwloc_base_binding_policy", "none"));
    }

    /** The same settings, under the names of its new runtime, PRRTE. */
    private void openMpi5(Path hosts) {
        // Its collectives in two levels wait for ever where one machine has two daemons.
        variables.putIfAbsent("OMPI_MCA_coll", "^han");
        variables.put("PRTE_MCA_prte_default_hostfile", hosts.toString());
        defaults(
                "PRTE_MCA_",
                Map.of(
                        "plm", "ssh",
                        "ras", "^slurm,gridengine,pbs,lsf",
                        "plm_ssh_agent", LOGIN,
                        "plm_ssh_no_tree_spawn", "1",
                        "prte_leave_session_attached", "1",
                        "hwloc_default_binding_policy", "none"));
    }

    private void mpich(Path hosts, Path login) {
        variables.put("HYDRA_HOST_FILE", hosts.toString());
        variables.put("HYDRA_RMK", "user");
        variables.put("HYDRA_LAUNCHER", "rsh");
        variables.put("HYDRA_LAUNCHER_EXEC", login.toString());
        // It would give every process rank 0's GPUs and folders. The login script passes on the other variables.
        variables.put("HYDRA_ENV", "none");
    }

    /** PRRTE 3.0 crashes on a list of networks to leave out, and its daemons cannot use the loopback. */
    private void daemonNetworks() {
        if (isChosen("PRTE_MCA_prte_if_") || isChosen("PRTE_MCA_oob_tcp_if_")) {
            return;
        }
        String chosen = variables.get("OMPI_MCA_oob_tcp_if_include");
        List<String> shared = addresses.stream()
                .map(address -> address.replaceFirst("^(\\d+\\.\\d+)\\..*", "$1.0.0/16"))
                .distinct()
                .toList();
        if (chosen != null) {
            variables.put("PRTE_MCA_prte_if_include", chosen);
        } else if (shared.size() == 1 && shared.get(0).endsWith("/16") && !addresses.contains(Peers.LOOPBACK)) {
            variables.put("PRTE_MCA_prte_if_include", shared.get(0));
        }
    }

    private boolean isChosen(String setting) {
        return variables.keySet().stream().anyMatch(name -> name.startsWith(setting));
    }

    /** Leaves out the networks that lead nowhere, unless the user has chosen. */
    private void networks(String setting) {
        if (isChosen(setting)) {
            return;
        }
        if (addresses.stream().allMatch(Peers.LOOPBACK::equals)) {
            variables.put(setting + "include", "127.0.0.0/8");
        } else {
            variables.put(setting + "exclude", LOCAL_NETWORKS);
        }
    }

    private void defaults(String prefix, Map<String, String> settings) {
        settings.forEach((name, value) -> variables.putIfAbsent(prefix + name, value));
    }

    private Path hostFile(String name, String oneProcess) throws IOException {
        return Files.writeString(
                exchange.resolve(name),
                IntStream.range(0, addresses.size())
                        .mapToObj(rank -> (rank == 0 ? "localhost" : "rank-" + rank) + oneProcess + "\n")
                        .collect(Collectors.joining()));
    }
}
