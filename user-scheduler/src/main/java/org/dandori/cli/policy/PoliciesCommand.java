package org.dandori.cli.policy;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.TextTable;
import org.dandori.engine.custom.PolicyChoice;
import org.dandori.internal.text.Printable;
import org.dandori.policies.Policies;
import picocli.CommandLine.Command;

@Command(
        description = {
            "List the built-in policies and their parameters.",
            "Choose one with --policy NAME or --policy NAME:parameter=value,..."
        },
        footer = {"dandori policies", "dandori run table.yaml --policy auto:copies=false"})
public final class PoliciesCommand extends ReportingCommand {
    @Override
    protected int run(Context context) throws IOException {
        if (json) {
            JsonOutput.print(
                    context,
                    Policies.all().stream().map(PoliciesCommand::described).toList());
            return Exit.DONE;
        }
        TextTable table = new TextTable("POLICY", "WHAT IT DOES");
        for (Policies.Entry entry : Policies.all()) {
            table.row(entry.name(), entry.summary());
            entry.parameters().forEach(parameter -> table.row("", "  " + parameter));
        }
        table.print(context);
        context.say("Yours is " + Printable.line(PolicyChoice.usersDefault(context.home()))
                + ". A policy of your own is a Java file, a jar or any program: --policy My.java");
        return Exit.DONE;
    }

    private static Map<String, Object> described(Policies.Entry entry) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("name", entry.name());
        fields.put("summary", entry.summary());
        fields.put(
                "parameters",
                entry.parameters().stream()
                        .map(parameter -> parameter.split("=|: ", 3))
                        .map(parts -> new TreeMap<>(Map.of("name", parts[0], "default", parts[1], "summary", parts[2])))
                        .toList());
        return fields;
    }
}
