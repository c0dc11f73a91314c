package org.dandori.remote.login;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;

/**
 * A machine as a user names it, before the ssh configuration has had its say.
 *
 * @param user empty where none was given
 * @param port 0 where none was given
 */
public record Destination(String user, String host, int port) {
    // Neither part may begin with a dash or hold what a shell reads: both reach ssh and ProxyCommand lines.
    private static final String USER = "(?:(?<user>[\\p{L}\\w][\\p{L}\\w.@+-]*)@)?";
    private static final Pattern FORM = Pattern.compile("(?:ssh://)?" + USER
            + "(?:(?<bare>[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}:.]*)"
            + "|(?:\\[(?<bracketed>[\\w:][\\w:.%-]*)]|(?<name>\\w[\\w.-]*))(?::(?<port>\\d{1,9}))?)");

    /** Reads {@code [USER@]HOST[:PORT]}; an IPv6 address takes brackets before a port. */
    public static Destination parse(String text) {
        Matcher form = FORM.matcher(text);
        if (text.length() > 300 || !form.matches()) {
            throw new InputException(Printable.quote(text) + " is not a host; write [USER@]HOST[:PORT]");
        }
        int port = form.group("port") == null ? 0 : Integer.parseInt(form.group("port"));
        if (form.group("port") != null && (port < 1 || port > 65535)) {
            throw new InputException("the port in " + Printable.quote(text) + " must be from 1 to 65535");
        }
        String host = form.group("name") != null
                ? form.group("name")
                : form.group(form.group("bare") != null ? "bare" : "bracketed");
        return new Destination(form.group("user") == null ? "" : form.group("user"), host, port);
    }

    /** Whether the host is given as an address, which makes a poor name for a node. */
    public boolean isAddress() {
        return host.contains(":") || host.matches("[\\d.]+");
    }

    @Override
    public String toString() {
        return (user.isEmpty() ? "" : user + "@")
                + (port > 0 && host.contains(":") ? "[" + host + "]" : host)
                + (port > 0 ? ":" + port : "");
    }
}
