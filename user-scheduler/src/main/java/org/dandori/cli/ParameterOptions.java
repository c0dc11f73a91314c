package org.dandori.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.dandori.internal.format.TableReader;
import org.dandori.internal.format.table.Parameters;
import org.dandori.internal.text.InputException;
import picocli.CommandLine.Option;

/** {@code --set}, for every command that reads a table. */
public final class ParameterOptions {
    @Option(
            names = "--set",
            order = 0,
            paramLabel = "NAME=VALUE",
            description = "Give one of the table's params another value.")
    List<String> words = new ArrayList<>();

    public Map<String, String> settings() {
        return words.isEmpty() ? Map.of() : Parameters.parseSettings(words);
    }

    public TableReader reader(Context context) {
        return new TableReader(context.folder(), context.environment()).settings(settings());
    }

    /** For a subject that is not a table. */
    public void refuse(String subject) {
        if (!words.isEmpty()) {
            throw new InputException("--set goes with a table, and " + subject + " has no params");
        }
    }
}
