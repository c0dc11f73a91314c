package org.dandori.startup;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.dandori.agent.systemd.Login;

/** Keeps a background process from ending with the login that started it. */
final class Logouts {
    private static final String VARIABLE = "DANDORI_LINGER";

    /** What niceness 10 stands for. Niceness itself no longer counts against programs outside the scope. */
    private static final Login.Property WEIGHT = new Login.Property("CPUWeight", "t", "10");

    private Logouts() {}

    static void outlast(Login login, long pid, String role, Map<String, String> environment, Consumer<String> notices) {
        boolean mayLinger = !environment.getOrDefault(VARIABLE, "").equals("no");
        if (!login.lingers() && mayLinger && login.startLingering()) {
            notices.accept("Turned on lingering for your account, so that jobs go on after you log out.");
        }
        boolean moved = login.isWorthLeaving() && login.moveToScope(pid, role, List.of(WEIGHT));
        if (mayLinger && !(moved && login.lingers()) && login.endsItsProcesses()) {
            notices.accept("Logging out will end your " + role + ", and jobs then wait for your next command. "
                    + (login.lingers()
                            ? "Your account's systemd did not take it over; is dbus-user-session installed?"
                            : "'sudo loginctl enable-linger " + System.getProperty("user.name") + "' mends that."));
        }
    }
}
