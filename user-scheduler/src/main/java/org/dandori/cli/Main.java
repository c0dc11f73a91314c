package org.dandori.cli;

import java.util.List;
import java.util.OptionalInt;

/** The {@code dandori} command. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        System.exit(run(Context.ofThisProcess(), arguments));
    }

    static int run(Context context, String... arguments) {
        List<String> words = ProcessBytes.arguments(List.of(arguments));
        OptionalInt status = Shortcut.ofThisBuild().attempt(context, words);
        return status.isPresent() ? status.getAsInt() : Dispatcher.execute(context, words);
    }
}
