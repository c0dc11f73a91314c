package org.dandori.internal.protocol.admin;

import java.util.List;
import org.dandori.internal.json.Ability;
import org.dandori.internal.json.NewerPart;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;

/** Requests for the manager's own program. Nobody can choose what they return. */
public sealed interface BuildRequest<R> extends Request<R> {
    /** Users and nodes. */
    record GetBuild() implements BuildRequest<Described>, Request.Reading, NewerPart {
        @Override
        public Ability ability() {
            return Ability.UPGRADE;
        }

        @Override
        public String options() {
            return "'node upgrade'";
        }
    }

    /** @param jars the ids of those that an agent needs, in the order of its class path */
    record Described(String id, List<String> jars) {}

    /** Nodes. */
    record GetJar(String jar) implements BuildRequest<Done>, Request.Download<Done>, Request.Reading {}
}
