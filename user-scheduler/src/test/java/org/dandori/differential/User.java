package org.dandori.differential;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;

/** Types one seed's commands, and writes them into its story. */
final class User {
    private final Domains domains;
    private final Sight sight;
    private final Project project;
    private final List<String> story;
    private final Tally tally;

    User(Domains domains, Sight sight, Project project, List<String> story, Tally tally) {
        this.domains = domains;
        this.sight = sight;
        this.project = project;
        this.story = story;
        this.tally = tally;
    }

    /** Starts a command on a thread of its own. */
    Future<Result> start(String... arguments) {
        note(arguments);
        Map<String, String> environment = environment();
        FutureTask<Result> command =
                new FutureTask<>(() -> domains.command(project.folder(), environment, List.of(arguments)));
        Thread thread = new Thread(command, "command");
        thread.setDaemon(true);
        thread.start();
        return command;
    }

    Process startProcess(String... arguments) throws IOException {
        note(arguments);
        return domains.client(project.folder(), environment(), arguments);
    }

    Result type(String... arguments) throws InterruptedException, ExecutionException {
        return finish(start(arguments));
    }

    Result finish(Future<Result> command) throws InterruptedException, ExecutionException {
        try {
            Result result = command.get(Lab.PATIENCE.toSeconds(), TimeUnit.SECONDS);
            if (result.status() != 0) {
                story.add("  '" + result.arguments().get(0) + "' exits with " + result.status());
            }
            return result;
        } catch (TimeoutException e) {
            throw new AssertionError("it does not end", e);
        }
    }

    /** Cancels this folder's unfinished jobs, so that a failed seed holds up no other. Returns what kept them. */
    String giveUp() {
        StringBuilder reasons = new StringBuilder();
        for (JsonNode job : quietly("jobs", "--json").json()) {
            if (job.get("folder").asText().equals(project.folder().toString())
                    && job.get("ended").isNull()) {
                reasons.append(quietly("why", job.get("id").asText()).out());
                quietly("cancel", job.get("id").asText());
            }
        }
        return reasons.toString();
    }

    private Result quietly(String... arguments) {
        return domains.command(project.folder(), environment(), List.of(arguments));
    }

    private void note(String... arguments) {
        story.add("dandori " + String.join(" ", arguments));
        if (Set.of("run", "submit", "retry").contains(arguments[0])) {
            tally.add("runs", 1);
        }
    }

    private Map<String, String> environment() {
        return domains.user(sight)
                .with(Commands.VARIABLE, project.workflow().variable())
                .environment();
    }
}
