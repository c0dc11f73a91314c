package org.dandori.cli.snakemake;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The script that Snakemake has written for one job. */
final class JobScript {
    private static final Pattern PROPERTIES = Pattern.compile("^# properties = (.*)$", Pattern.MULTILINE);
    private static final Pattern SNAKEFILE = Pattern.compile("--snakefile (['\"])(.+?)\\1 --");

    private final Path file;
    private final String text;
    private final JsonNode job;
    private final String rule;
    private final WorkflowText workflow;

    JobScript(Path file) throws IOException {
        this.file = file;
        text = Files.readString(file);
        Matcher line = PROPERTIES.matcher(text);
        job = new ObjectMapper().readTree(line.find() ? line.group(1) : "{}");
        rule = job.path("rule").asText(job.path("groupid").asText("snakemake"));
        Matcher snakefile = SNAKEFILE.matcher(text);
        workflow = WorkflowText.of(snakefile.find() ? Path.of(snakefile.group(2)) : file);
    }

    /**
     * The command that submits it.
     *
     * @param mostCpus of the largest node, which a group's jobs together may exceed; 0 if that is not known
     */
    List<String> submission(Map<String, String> environment, int mostCpus) {
        int threads = Math.max(1, job.path("threads").asInt(1));
        List<String> command = new ArrayList<>(List.of(
                "submit",
                "--quiet",
                "--name=" + rule,
                "--kind=" + rule,
                "--folder=shared",
                "--cpus=" + (mostCpus > 0 ? Math.min(threads, mostCpus) : threads)));
        JsonNode resources = job.path("resources");
        add(command, "--memory=", neededMegabytes(resources), "M");
        add(
                command,
                "--gpus=",
                resources.path("gpus").asLong(resources.path("gpu").asLong()),
                "");
        add(command, "--timeout=", resources.path("runtime").asLong(), "m");
        command.addAll(List.of("--", "/bin/sh", file.toString()));
        // A secret travels if the command names it. The script ignores its arguments.
        Set<String> words = new HashSet<>(workflow.wordsOf(rule));
        WorkflowText.words(job.path("params").toString()).forEach(words::add);
        environment.keySet().stream().filter(words::contains).sorted().forEach(name -> command.add("$" + name));
        return command;
    }

    /** Snakemake gives every job a guess, which the rule may pass to its tool, but which a node must not enforce. */
    private long neededMegabytes(JsonNode resources) {
        long megabytes = resources.path("mem_mb").asLong();
        boolean guessed =
                megabytes == resources.path(SnakemakeOptions.GUESSED_MEMORY).asLong()
                        && !workflow.statesMemory(rule)
                        && !text.contains("'" + rule + ":mem_mb=");
        return guessed ? 0 : megabytes;
    }

    private static void add(List<String> command, String option, long amount, String unit) {
        if (amount > 0) {
            command.add(option + amount + unit);
        }
    }
}
