package org.dandori.manager;

import java.util.ArrayList;
import java.util.List;
import org.dandori.files.manager.FileService;
import org.dandori.manager.server.routes.BuildService;
import org.dandori.manager.server.routes.ChannelService;
import org.dandori.manager.server.routes.DoctorService;
import org.dandori.manager.server.routes.RankService;
import org.dandori.manager.server.service.Service;
import org.dandori.manager.server.slurm.SlurmService;
import org.dandori.remote.slurm.PoolService;
import org.dandori.remote.ssh.MachineService;

/** The services of a whole manager. */
public final class Services {
    private Services() {}

    public static List<Service> all() {
        List<Service> services = new ArrayList<>();
        services.add(new FileService());
        services.add(new MachineService());
        services.add(new PoolService());
        services.add(new RankService());
        services.add(new DoctorService());
        services.add(new BuildService());
        services.add(new ChannelService());
        services.add(new SlurmService());
        return services;
    }
}
