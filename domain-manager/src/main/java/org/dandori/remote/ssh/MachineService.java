package org.dandori.remote.ssh;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.service.Service;
import org.dandori.remote.ssh.MachineRequest.Machine;
import org.jspecify.annotations.Nullable;

/** Serves {@link MachineRequest}s, and keeps the tunnels for as long as the manager runs. */
public final class MachineService implements Service {
    private @Nullable ManagerContext manager;
    private @Nullable MachineRegister register;
    private Set<String> missingLastTime = Set.of();

    @Override
    public void install(ManagerContext context, Routes routes) throws IOException {
        MachineRegister machines = new MachineRegister(context);
        manager = context;
        register = machines;
        routes.add(
                MachineRequest.ListMachines.class,
                Access.ADMINS,
                (call, request) -> new MachineRequest.Machines(machines.machines()));
        routes.add(MachineRequest.SetMachine.class, Access.ADMINS, (call, request) -> {
            machines.set(request.machine());
            return new Done();
        });
        // Another admin gets the tunnel, but not the use of this account's keys, agent or shell.
        routes.add(
                MachineRequest.OpenTunnel.class,
                Access.ADMINS,
                (call, request) -> machines.open(
                        request.machine(),
                        call.local() ? request.passage() : request.passage().bare()));
        routes.add(
                MachineRequest.GetTunnelKey.class,
                Access.ADMINS,
                (call, request) -> new MachineRequest.TunnelKey(machines.publicKey(request.node())));
        routes.add(MachineRequest.ForgetMachine.class, Access.ADMINS, (call, request) -> {
            machines.forget(request.node());
            return new Done();
        });
        machines.start();
    }

    /** Closes tunnels that serve no node. Missing once may only mean that it is being added. */
    @Override
    public void tidy() throws IOException {
        if (manager == null || register == null) {
            return;
        }
        Set<String> missing = new HashSet<>();
        register.machines().forEach(machine -> missing.add(machine.node()));
        manager.ask(manager.founder(), new DomainRequest.ListNodes()).nodes().stream()
                .map(NodeStatus::name)
                .forEach(missing::remove);
        for (Machine machine : register.machines()) {
            if (machine.tunnelPort() > 0
                    && missing.contains(machine.node())
                    && missingLastTime.contains(machine.node())) {
                register.set(machine.withTunnel(0));
            }
        }
        missingLastTime = missing;
    }

    @Override
    public void close() {
        if (register != null) {
            register.close();
        }
    }
}
