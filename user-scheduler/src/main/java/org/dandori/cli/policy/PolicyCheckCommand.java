package org.dandori.cli.policy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.engine.custom.PolicyChoice;
import org.dandori.engine.custom.PolicyLoader;
import org.dandori.internal.text.Printable;
import org.dandori.simulator.Conformance;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Try a policy on simulated jobs, failures and drains.",
            "It passes if every job ends, no plan is refused, and a seed gives the same run twice."
        },
        footer = {"dandori policy check My.java", "dandori policy check longest_first.py:choices=3"})
public final class PolicyCheckCommand extends ReportingCommand {
    @Parameters(paramLabel = "POLICY", description = "A name, a .java file, a jar or a program.")
    String policy = "";

    record Report(String policy, boolean passed, List<Conformance.Verdict> checks) {}

    @Override
    protected int run(Context context) throws IOException {
        String resolved = PolicyChoice.resolve(policy, context.folder());
        List<Conformance.Verdict> verdicts = new ArrayList<>();
        Conformance.check(resolved, name -> PolicyLoader.load(name, line -> {}), verdict -> {
            verdicts.add(verdict);
            if (!json) {
                print(context, verdict);
            }
        });
        long failed = verdicts.stream().filter(verdict -> !verdict.passed()).count();
        if (json) {
            JsonOutput.print(context, new Report(resolved, failed == 0, verdicts));
        }
        context.say(failed == 0 ? "All " + verdicts.size() + " checks passed." : failed + " of the checks failed.");
        return failed == 0 ? Exit.DONE : Exit.FAILED;
    }

    private static void print(Context context, Conformance.Verdict verdict) {
        if (verdict.passed()) {
            double ratio = verdict.makespan() / verdict.fifoMakespan();
            context.out().printf(Locale.ROOT, "ok      %-40s %.2f of fifo's time%n", verdict.check(), ratio);
        } else {
            context.out().println(context.outStyle().red("FAILED") + "  " + verdict.check());
            context.out().print(Printable.lines(verdict.problem()).indent(8));
        }
        context.out().flush();
    }
}
