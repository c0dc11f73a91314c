package org.dandori.cli.user;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Subcommand;
import org.dandori.cli.Values;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.Quota;
import org.dandori.internal.text.InputException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that change teams. */
public abstract class TeamCommand extends Subcommand {
    @Parameters(paramLabel = "TEAM", description = "The team's name.")
    String name = "";

    static int report(Context context, Done done, String what) {
        context.say(what);
        done.notes().forEach(context::say);
        return Exit.DONE;
    }

    /** The options that {@code team add} and {@code team set} share. */
    static final class Settings {
        @Option(
                names = "--share",
                paramLabel = "N",
                description = "Its weight against other teams when room is short. Default: 1.")
        @Nullable
        String share;

        @Mixin
        QuotaOptions quota = new QuotaOptions();

        DomainRequest.SetTeam request(String name, boolean create) {
            return new DomainRequest.SetTeam(
                    name, create, Values.optional("--share", share, Values::positive), quota.change());
        }
    }

    @Command(
            description = "Add a team, whose members have one share and one quota together.",
            footer = {"dandori team add optics --share 3 --max-gpus 4", "dandori user set ana --team optics"})
    public static final class Add extends TeamCommand {
        @Mixin
        Settings settings = new Settings();

        @Override
        protected int run(Context context) throws IOException, InterruptedException {
            return report(
                    context,
                    context.call(settings.request(name, true)),
                    "Added the team " + name + ". Put users in it with: dandori user set USER --team " + name);
        }
    }

    @Command(
            description = {
                "Change a team's share or limits.",
                "It takes effect at once: tasks over a lowered limit are suspended."
            },
            footer = "dandori team set optics --share 2 --max-cpus none")
    public static final class Change extends TeamCommand {
        @Mixin
        Settings settings = new Settings();

        @Override
        protected int run(Context context) throws IOException, InterruptedException {
            if (settings.share == null && settings.quota.change().equals(Quota.NONE)) {
                throw new InputException("nothing to set; 'dandori team set --help' lists the settings");
            }
            return report(context, context.call(settings.request(name, false)), "Changed the team " + name + ".");
        }
    }

    @Command(
            description = "Remove a team. Its members and their jobs stay, and its nodes become everyone's.",
            footer = "dandori team remove optics")
    public static final class Remove extends TeamCommand {
        @Override
        protected int run(Context context) throws IOException, InterruptedException {
            return report(context, context.call(new DomainRequest.RemoveTeam(name)), "Removed the team " + name + ".");
        }
    }
}
