package org.dandori.manager.server.routes;

import java.io.IOException;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.BuildRequest;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.service.Service;
import org.dandori.remote.install.Build;
import org.jspecify.annotations.Nullable;

/** Tells the core which build the manager is, and gives that build to agents. It is read only once someone asks. */
public final class BuildService implements Service {
    private @Nullable ManagerContext manager;

    @Override
    public void install(ManagerContext context, Routes routes) {
        manager = context;
        routes.add(BuildRequest.GetBuild.class, Access.USERS_AND_NODES, (call, request) -> {
            Build build = announce(context);
            return new BuildRequest.Described(build.id(), build.jars());
        });
        routes.download(BuildRequest.GetJar.class, Access.NODES, (call, request) -> {
            Build build = Build.running();
            if (!build.jars().contains(request.jar())) {
                throw new RefusedException(Code.NOT_FOUND, "the manager has no jar " + Printable.quote(request.jar()));
            }
            return new Routes.Streamed<>(new Done(), out -> build.write(request.jar(), out));
        });
    }

    @Override
    public void on(Effect effect) throws IOException {
        if (effect instanceof Effect.BuildWanted && manager != null) {
            announce(manager);
        }
    }

    private static Build announce(ManagerContext manager) throws IOException {
        Build build = Build.running();
        manager.tell(new Event.BuildKnown(build.id()));
        return build;
    }
}
