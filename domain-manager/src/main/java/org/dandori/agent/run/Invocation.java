package org.dandori.agent.run;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.process.Account;
import org.dandori.agent.process.Launch;
import org.dandori.agent.process.ProgramSearch;
import org.dandori.internal.command.ProcessSettings;
import org.dandori.internal.command.ReplacedVariables;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;

/** The variables that a task's process gets. */
final class Invocation {
    private Invocation() {}

    /** Later ones win: the account's basics, the submitter's, thread counts, the task's own, and Dandori's. */
    static Map<String, String> variables(Assignment run, Path folder, RunResources node) throws RunException {
        ToAgent.Start start = run.start();
        Map<String, String> variables = new HashMap<>(256);
        Account account = run.account();
        variables.put("PATH", ProgramSearch.DEFAULT_PATH);
        identify(variables, System.getProperty("user.name"), System.getProperty("user.home"));
        variables.putAll(run.job().spec().env());
        if (account != null) {
            identify(variables, account.name(), account.home());
        }
        String cpus = Integer.toString(start.cpus());
        for (String name : ReplacedVariables.THREAD_COUNTS) {
            variables.put(name, cpus);
        }
        for (Map.Entry<String, String> own : start.task().env().entrySet()) {
            if (own.getKey().contains("=") || (own.getKey() + own.getValue()).indexOf('\0') >= 0) {
                throw new RunException(
                        Ending.Kind.FAILED, "the variable " + own.getKey() + " cannot be passed to a program");
            }
            variables.put(own.getKey(), own.getValue());
        }
        node.gpus().addVariables(start, variables);
        variables.put("PWD", folder.toString());
        variables.put("DANDORI_JOB", start.job());
        variables.put("DANDORI_TASK", start.task().id());
        variables.put("DANDORI_ATTEMPT", Integer.toString(start.attempt()));
        variables.put("DANDORI_NODE", node.node());
        variables.put("DANDORI_CPUS", cpus);
        variables.put(Launch.MARK, node.markPrefix() + start.run());
        variables.remove("DANDORI_CHECKPOINT_DIR");
        variables.remove(ProcessSettings.VARIABLE);
        return variables;
    }

    private static void identify(Map<String, String> variables, String name, String home) {
        variables.put("USER", name);
        variables.put("LOGNAME", name);
        variables.put("HOME", home);
    }
}
