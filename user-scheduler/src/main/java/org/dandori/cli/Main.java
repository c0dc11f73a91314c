package org.dandori.cli;

import java.util.List;

/** The {@code dandori} command. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        System.exit(run(Context.ofThisProcess(), arguments));
    }

    static int run(Context context, String... arguments) {
        return Dispatcher.execute(context, ProcessBytes.arguments(List.of(arguments)));
    }
}
