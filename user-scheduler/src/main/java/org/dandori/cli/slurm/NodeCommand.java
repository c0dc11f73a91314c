package org.dandori.cli.slurm;

import java.io.IOException;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Subcommand;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.steps.StepServer;
import org.dandori.internal.text.InputException;
import picocli.CommandLine.Command;

@Command(description = "What a node of a Slurm job runs in order to take its steps.", footer = "dandori slurm node")
public final class NodeCommand extends Subcommand {
    @Override
    protected boolean takePlain(List<String> arguments) {
        return arguments.isEmpty();
    }

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        try (Controller controller = new Controller(context)) {
            if (!controller.isInJob()) {
                throw new InputException("only an agent starts this, as a part of a Slurm job");
            }
            return StepServer.serve(context, controller);
        }
    }
}
