package org.dandori.agent.container;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.dandori.agent.process.Account;
import org.dandori.agent.process.Launch;
import org.dandori.internal.text.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * A folder of the user's for one call of a runtime. Its path is short, as Podman demands.
 *
 * @param account null for the agent's own
 * @param mark of the call's processes
 * @param searchPath the agent's own, on which the runtime finds its helpers
 */
record Scratch(Path folder, @Nullable Account account, User user, String mark, String searchPath) {
    record User(String name, int uid, String home) {}

    <T> T asUser(Account.Action<T, IOException> action) throws IOException {
        return account == null ? action.run() : account.call(action);
    }

    Path write(String name, String text) throws IOException {
        return asUser(() -> Files.write(folder.resolve(name), Utf8.encode(text)));
    }

    /** All that the runtime's program gets. The task's own variables would change how it works. */
    Map<String, String> variablesFor(ContainerRuntime runtime) throws IOException {
        Map<String, String> variables = new HashMap<>(runtime.prepare(this));
        variables.putIfAbsent("PATH", searchPath);
        variables.put("USER", user.name());
        variables.put("HOME", asUser(() -> Files.isWritable(Path.of(user.home()))) ? user.home() : folder.toString());
        variables.put(Launch.MARK, mark);
        return variables;
    }
}
