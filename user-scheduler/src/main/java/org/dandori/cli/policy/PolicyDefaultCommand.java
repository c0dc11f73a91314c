package org.dandori.cli.policy;

import java.io.IOException;
import java.util.Map;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.engine.custom.PolicyChoice;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Show or set the policy of your jobs that ask for none.",
            "--policy and a table's 'policy' go before it."
        },
        footer = {"dandori policy default My.java:patience=3", "dandori policy default auto"})
public final class PolicyDefaultCommand extends ReportingCommand {
    @Parameters(arity = "0..1", paramLabel = "POLICY", description = "A name, a .java file, a jar or a program.")
    @Nullable
    String policy;

    @Override
    protected int run(Context context) throws IOException {
        if (policy != null) {
            PolicyChoice.setUsersDefault(context.home(), PolicyChoice.resolve(policy, context.folder()));
        }
        String present = PolicyChoice.usersDefault(context.home());
        if (json) {
            JsonOutput.print(context, Map.of("policy", present));
        } else {
            context.out().println(Printable.line(present));
        }
        return Exit.DONE;
    }
}
