package org.dandori.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.dandori.differential.Step.Kind;
import org.dandori.hosts.Tools;

/** A plain sequential run from scratch: each command goes to {@code sh} in a fresh folder, and Dandori has no part. */
final class Oracle {
    /** Stands in for {@code dandori spawn}, by running the child at once. */
    private static final String SPAWN = """
            dandori() (
              while [ "$1" != -- ]; do
                [ "$1" != --outputs ] || mkdir -p "${2%/*}"
                shift
              done
              sh -c "$2"
            )
            """;

    private Oracle() {}

    /** @param folder holds the user's files and nothing else */
    static Snapshot run(Workflow workflow, Path folder) throws IOException {
        StringBuilder script = new StringBuilder(SPAWN);
        script.append("cd '%s' || exit\nexport LC_ALL=C.UTF-8 %s=%s\n"
                .formatted(folder, Commands.VARIABLE, workflow.variable()));
        for (Step step : workflow.steps()) {
            boolean sweep = step.kind() == Kind.SWEEP;
            // The folders that outputs go into are promised to exist.
            String parent = sweep ? step.output() : step.output().replaceAll("/?[^/]*$", "");
            if (step.hasOutputs() && !parent.isEmpty()) {
                script.append("mkdir -p ").append(parent).append('\n');
            }
            for (String value : sweep ? Commands.SWEEP_VALUES : List.of("")) {
                script.append("(export LABEL=%s\n%s\n) || exit\n"
                        .formatted(step.label(), workflow.commands().run(step).replace("{n}", value)));
            }
        }
        assertThat(Tools.run("/bin/sh", "-c", script.toString()))
                .as("what the sequential run printed")
                .isEmpty();
        return Snapshot.of(folder);
    }
}
