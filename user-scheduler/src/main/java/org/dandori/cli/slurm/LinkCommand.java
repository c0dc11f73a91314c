package org.dandori.cli.slurm;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Subcommand;
import org.dandori.internal.slurm.SlurmVariables;
import org.dandori.internal.text.ShellWords;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Put sbatch, srun, squeue and Slurm's other commands in a folder.",
            "With that folder first on the PATH, scripts and workflow tools that were made for Slurm use this domain."
                    + " A file there that Dandori did not write is left alone."
        },
        footer = {"dandori slurm link ~/slurm-bin", "export PATH=~/slurm-bin:$PATH"})
public final class LinkCommand extends Subcommand {
    @Parameters(paramLabel = "FOLDER", description = "Made if it is not there.")
    String folder = "";

    @Override
    protected int run(Context context) throws IOException {
        Path place = context.resolve(folder).normalize();
        Links.write(place, context.environment());
        context.say("Put " + String.join(", ", SlurmVariables.COMMANDS) + " in " + place + ".");
        Optional<Path> first = Stream.of(
                        context.environment().getOrDefault("PATH", "").split(":", -1))
                .map(context::resolve)
                .filter(each -> Files.isExecutable(each.resolve("sbatch")))
                .findFirst();
        if (first.isEmpty() || !Files.isSameFile(first.get(), place)) {
            context.say("To use them: export PATH=" + ShellWords.quote(place.toString()) + ":$PATH");
        }
        return Exit.DONE;
    }
}
