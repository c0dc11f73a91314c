package org.dandori.cli;

import java.util.List;

/** The {@code dandori} command. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        Context context = Context.ofThisProcess();
        int status = Dispatcher.execute(context, List.of(arguments));
        System.exit(status);
    }
}
