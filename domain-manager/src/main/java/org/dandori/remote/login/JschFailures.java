package org.dandori.remote.login;

import com.jcraft.jsch.Identity;
import com.jcraft.jsch.JSchException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.stream.Collectors;
import org.dandori.internal.text.Printable;

/** Why JSch could not log in. It has one exception for a refusal and a timeout, so only its message tells them apart. */
final class JschFailures {
    private JschFailures() {}

    static boolean isRefusal(JSchException failure) {
        String message = String.valueOf(failure.getMessage());
        return message.startsWith("Auth ") || message.contains("authentication failures");
    }

    static String explain(JSchException failure, Hop hop, List<Identity> keys) {
        String message = String.valueOf(failure.getMessage());
        String where = hop.host() + " port " + hop.port();
        Throwable cause = failure.getCause();
        if (cause instanceof UnknownHostException) {
            return "no machine is called " + hop.host();
        }
        if (cause instanceof SocketTimeoutException || message.contains("timeout") || message.contains("timed out")) {
            return "no answer from " + where + " in " + hop.connectSeconds() + " s";
        }
        if (cause instanceof NoRouteToHostException) {
            return "no route to " + hop.host() + "; is it switched on?";
        }
        if (cause instanceof ConnectException) {
            return "no SSH server listens on " + where;
        }
        if (isRefusal(failure)) {
            return "it refused the login as " + hop.user()
                    + (keys.isEmpty()
                            ? "; you have no key to offer (see ssh-keygen and ssh-copy-id)"
                            : keys.stream()
                                    .map(key -> Printable.line(key.getName()))
                                    .collect(Collectors.joining(", ", "; keys tried: ", "")));
        }
        return "SSH to " + where + " failed: "
                + Printable.shorten(cause == null ? message : String.valueOf(cause.getMessage()), 200);
    }
}
