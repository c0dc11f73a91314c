package org.dandori.cli.node;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Signals;
import org.dandori.cli.Subcommand;
import org.dandori.cli.Values;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.internal.wire.Invite;
import org.dandori.startup.LocalAgents;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Make this machine a node of a domain.",
            "It stays in the foreground. Next time it needs no invite, and keeps the options it was given."
        },
        footer = {
            "dandori agent --join INVITE",
            "dandori agent --join INVITE --cpus 4 --memory 8G --dedicated",
            "dandori agent"
        })
public final class AgentCommand extends Subcommand {
    @Option(names = "--join", paramLabel = "INVITE", description = "From 'dandori node invite'.")
    @Nullable
    String invite;

    @Option(names = "--join-file", paramLabel = "FILE", description = "Read the invite from a file, if it exists.")
    @Nullable
    String inviteFile;

    @Option(names = "--name", paramLabel = "NAME", description = "The node's name. Default: the machine's.")
    @Nullable
    String name;

    @Option(names = "--cpus", paramLabel = "N", description = "CPUs to offer. Default: all that it may use.")
    @Nullable
    String cpus;

    @Option(names = "--memory", paramLabel = "SIZE", description = "Memory to offer. Default: all that it may use.")
    @Nullable
    String memory;

    @Option(names = "--speed", paramLabel = "X", description = "The speed of one CPU. Default: measured.")
    @Nullable
    String speed;

    @Option(names = "--group", paramLabel = "G", description = "The node's group, such as its room.")
    @Nullable
    String group;

    @Option(names = "--label", paramLabel = "L", split = ",", description = "A label that tasks can require.")
    @Nullable
    List<String> labels;

    @Option(
            names = "--accept",
            paramLabel = "WHO",
            description = "Whose tasks it runs: inviter (the default), accounts or everyone-as-me.")
    @Nullable
    String accept;

    @Option(names = "--dedicated", negatable = true, description = "The machine has no owner to yield to.")
    @Nullable
    Boolean dedicated;

    @Option(
            names = "--log-limit",
            paramLabel = "SIZE",
            description = "Output kept of each of a task's streams. Default: 4G.")
    @Nullable
    String logLimit;

    @Option(names = "--rehearse", hidden = true, description = "Only show that this build could be the node's agent.")
    boolean rehearse;

    @Override
    protected int run(Context context) throws IOException {
        LocalAgents.Choices choices = new LocalAgents.Choices(
                invite(context),
                name,
                Values.optional("--cpus", cpus, typed -> Numbers.parseWhole(typed, 1)),
                Values.optional("--memory", memory, typed -> positive(Sizes.parse(typed))),
                Values.optional("--speed", speed, typed -> positive(Numbers.parse(typed))),
                group,
                labels,
                Values.optional("--accept", accept, AgentCommand::accept),
                dedicated,
                Values.optional("--log-limit", logLimit, typed -> positive(Sizes.parse(typed))));
        if (rehearse) {
            context.out()
                    .println(new String(
                            Json.bytes(LocalAgents.rehearse(context.home(), choices)), StandardCharsets.UTF_8));
            return Exit.DONE;
        }
        context.signals().listen();
        Optional<String> refusal = LocalAgents.serve(
                context.home(),
                choices,
                context.environment(),
                line -> context.say(
                        LocalDateTime.now(ZoneId.systemDefault()).truncatedTo(ChronoUnit.SECONDS) + " " + line));
        if (refusal.isPresent()) {
            throw new CommandFailure(Exit.DOMAIN, refusal.get());
        }
        return context.signals().take().equals(Optional.of(Signals.Signal.INTERRUPT)) ? Exit.INTERRUPTED : Exit.DONE;
    }

    private @Nullable Invite invite(Context context) throws IOException {
        if (inviteFile == null) {
            return invite == null ? null : Invite.parse(invite);
        }
        if (invite != null) {
            throw new InputException("give --join or --join-file, not both");
        }
        Path file = context.resolve(inviteFile);
        return Files.exists(file) ? Invite.parse(Files.readString(file).replace("\uFEFF", "")) : null;
    }

    private static Accept accept(String typed) {
        return Stream.of(Accept.values())
                .filter(mode -> mode.word().equalsIgnoreCase(typed))
                .findFirst()
                .orElseThrow(() -> new InputException(
                        Printable.quote(typed) + " is none of inviter, accounts and everyone-as-me"));
    }

    private static <T extends Number> T positive(T number) {
        if (!(number.doubleValue() > 0)) {
            throw new InputException("it must be above 0");
        }
        return number;
    }
}
