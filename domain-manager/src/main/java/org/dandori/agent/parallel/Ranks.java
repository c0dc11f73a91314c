package org.dandori.agent.parallel;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.Host;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.extension.Workspace;
import org.dandori.agent.handover.Handover;
import org.dandori.agent.handover.Notes;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** Tells each process its rank and its peers, and lets {@code mpirun} use the ranks of its task. */
public final class Ranks implements Extension {
    /** Below the ports that Linux hands out by itself. */
    private static final int FIRST_PORT = 20_000;

    private static final int PORTS = 12_000;

    private final Host host;
    private final MpiRuns mpi;

    public Ranks(Host host) {
        this.host = host;
        mpi = new MpiRuns(host);
    }

    @Override
    public void addVariables(Assignment run, Map<String, String> variables) throws RunException {
        List<ToAgent.Peer> peers = run.start().peers();
        variables.put(TaskVariables.RANK, Integer.toString(run.start().rank()));
        variables.put(TaskVariables.RANKS, Integer.toString(Math.max(1, peers.size())));
        long first = peers.isEmpty() ? run.start().run() : peers.get(0).run();
        variables.put(TaskVariables.PEER_PORT, Long.toString(FIRST_PORT + first % PORTS));
        if (peers.isEmpty()) {
            variables.put(TaskVariables.PEERS, Peers.LOOPBACK);
            variables.put(TaskVariables.PEER_NODES, host.credential().node());
            return;
        }
        List<String> addresses = Peers.addresses(peers);
        variables.put(TaskVariables.PEERS, String.join(" ", addresses));
        variables.put(
                TaskVariables.PEER_NODES, peers.stream().map(ToAgent.Peer::node).collect(Collectors.joining(" ")));
        try {
            if (run.slurm() == null) {
                mpi.prepare(run, addresses, variables);
            }
        } catch (IOException failed) {
            throw new RunException(Ending.Kind.NODE_FAULT, "the agent cannot prepare for mpirun: " + failed);
        }
    }

    @Override
    public Task command(Assignment run, Task task) {
        return task.ranks() == 1 ? task : mpi.command(run, task);
    }

    @Override
    public void verify(Assignment run) throws RunException, IOException {
        if (!run.start().peers().isEmpty()) {
            mpi.verify(run);
        }
    }

    @Override
    public void handOver(Assignment run, Notes notes, Handover handover) {
        mpi.handOver(run, notes, handover);
    }

    @Override
    public @Nullable Workspace takeOver(Assignment run, Notes notes) throws IOException {
        mpi.takeOver(run, notes);
        return null;
    }

    @Override
    public void connected() {
        mpi.proceed();
    }

    @Override
    public void forget(Assignment run) {
        if (!run.start().peers().isEmpty()) {
            mpi.forget(run);
        }
    }
}
