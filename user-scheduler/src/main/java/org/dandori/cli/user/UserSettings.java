package org.dandori.cli.user;

import java.io.IOException;
import java.util.Objects;
import java.util.stream.Stream;
import org.dandori.cli.Session;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.Quota;
import org.dandori.internal.text.InputException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that {@code user add} and {@code user set} share. */
final class UserSettings {

    @Option(names = "--priority", paramLabel = "N", description = "A larger one wins, and preempts. Default: 0.")
    @Nullable
    Integer priority;

    @Mixin
    QuotaOptions quota = new QuotaOptions();

    @Option(names = "--team", paramLabel = "TEAM", description = "The team that they are in, or 'none'.")
    @Nullable
    String team;

    @Option(
            names = "--account",
            paramLabel = "NAME",
            description = "Their Unix account on the nodes. Default: their name.")
    @Nullable
    String account;

    @Option(names = "--admin", negatable = true, description = "Whether they administer the domain.")
    @Nullable
    Boolean admin;

    boolean isEmpty() {
        return Stream.of(priority, team, account, admin).allMatch(Objects::isNull)
                && quota.change().equals(Quota.NONE);
    }

    DomainRequest.SetUser request(String name, boolean create) {
        Quota change = quota.change();
        return new DomainRequest.SetUser(
                name,
                create,
                account,
                admin,
                priority,
                change.maxCpus(),
                change.maxMemory(),
                change.maxGpus(),
                "none".equals(team) ? "" : team,
                change.maxDisk());
    }

    /** An older manager would set the rest and ignore the team. */
    Done send(Session session, DomainRequest.SetUser request) throws IOException, InterruptedException {
        if (team != null && !Ability.TEAMS.isIn(session.welcome().abilities())) {
            throw new InputException("--team: the domain's manager is of an older release; upgrade it first");
        }
        if (quota.maxDisk != null && !Ability.LIMITS.isIn(session.welcome().abilities())) {
            throw new InputException("--max-disk: the domain's manager is of an older release; upgrade it first");
        }
        return session.call(request);
    }
}
