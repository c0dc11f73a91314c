package org.dandori.cli.user;

import java.util.Objects;
import java.util.stream.Stream;
import org.dandori.cli.Values;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.UserForm;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that {@code user add} and {@code user set} share. */
final class UserSettings {

    @Option(names = "--priority", paramLabel = "N", description = "A larger one wins, and preempts. Default: 0.")
    @Nullable
    Integer priority;

    @Option(names = "--max-cpus", paramLabel = "N", description = "The most CPUs at once, or 'none' for no limit.")
    @Nullable
    String maxCpus;

    @Option(names = "--max-memory", paramLabel = "SIZE", description = "The most memory at once, or 'none'.")
    @Nullable
    String maxMemory;

    @Option(names = "--max-gpus", paramLabel = "N", description = "The most GPUs at once, or 'none'.")
    @Nullable
    String maxGpus;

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
        return Stream.of(priority, maxCpus, maxMemory, maxGpus, account, admin).allMatch(Objects::isNull);
    }

    DomainRequest.SetUser request(String name, boolean create) {
        return new DomainRequest.SetUser(
                name,
                create,
                account,
                admin,
                priority,
                Values.optional("--max-cpus", maxCpus, UserForm::count),
                Values.optional("--max-memory", maxMemory, UserForm::size),
                Values.optional("--max-gpus", maxGpus, UserForm::count));
    }
}
