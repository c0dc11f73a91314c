package org.dandori.remote.login;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The account's ssh configuration. {@code ssh -G} resolves it without connecting, because JSch's own reader passes
 * over Include, Match and ProxyJump.
 *
 * @param file as for {@code ssh -F}; empty for the usual files
 * @param identities as for {@code ssh -i}
 * @param options as for {@code ssh -o}
 */
public record SshConfig(String file, List<String> identities, List<String> options) {
    private static final String ACCEPT_NEW_KEYS = "StrictHostKeyChecking=accept-new";
    private static final int MOST_HOPS = 8;
    private static final int CONNECT_SECONDS = 15;
    private static final Pattern TOKEN = Pattern.compile("^~(?=/)|%.|\\$\\{(\\w+)}");

    /** The servers to pass through, ending with the destination. */
    public List<Hop> route(Destination destination) throws IOException {
        List<Hop> route = new ArrayList<>();
        Destination next = destination;
        List<String> earlierJumps = List.of();
        while (route.size() < MOST_HOPS) {
            Settings settings = new Settings(next, ask(next, route.isEmpty(), earlierJumps));
            route.add(0, settings.hop());
            if (settings.one("proxyjump").isEmpty()) {
                return route;
            }
            List<String> jumps =
                    List.of(settings.expand(settings.one("proxyjump")).split(",", -1));
            next = Destination.parse(jumps.get(jumps.size() - 1));
            earlierJumps = jumps.subList(0, jumps.size() - 1);
        }
        throw new SshException("its jump hosts go round in a circle; see ProxyJump in the ssh configuration");
    }

    private String ask(Destination destination, boolean last, List<String> jumps) throws IOException {
        List<String> words = new ArrayList<>(List.of("ssh", "-G", "-T"));
        add(words, "-F", file);
        add(words, "-J", String.join(",", jumps));
        add(words, "-l", destination.user());
        add(words, "-p", destination.port() > 0 ? Integer.toString(destination.port()) : "");
        if (last) {
            identities.forEach(identity -> add(words, "-i", identity));
        }
        // As with ssh, options are for the destination. Trust in new hosts is given for the whole way there.
        options.stream()
                .filter(option -> last || option.equals(ACCEPT_NEW_KEYS))
                .forEach(option -> add(words, "-o", option));
        words.addAll(List.of("--", destination.host()));
        Shell.Result result;
        try {
            result = LocalPrograms.run(words);
        } catch (IOException e) {
            throw new SshException("the ssh program, which reads your ssh configuration, is not installed here", e);
        }
        return result.orFail("the ssh configuration is wrong");
    }

    private static void add(List<String> words, String option, String value) {
        if (!value.isEmpty()) {
            words.addAll(List.of(option, value));
        }
    }

    /** What {@code ssh -G} printed for one host. */
    private static final class Settings {
        private final Destination destination;
        private final Map<String, List<String>> values = new HashMap<>();

        Settings(Destination destination, String printed) {
            this.destination = destination;
            printed.lines()
                    .map(line -> line.split(" ", 2))
                    .filter(pair -> pair.length == 2)
                    .forEach(pair -> values.computeIfAbsent(pair[0], key -> new ArrayList<>())
                            .add(pair[1]));
        }

        Hop hop() {
            String host = one("hostname");
            int port = Integer.parseInt(one("port"));
            String keyName = port == 22 ? host : "[" + host + "]:" + port;
            return new Hop(
                    one("user"),
                    host,
                    port,
                    (one("hostkeyalias").isEmpty() ? keyName : one("hostkeyalias")).toLowerCase(Locale.ROOT),
                    expand(one("proxycommand")),
                    one("connecttimeout").matches("[1-9]\\d{0,5}")
                            ? Integer.parseInt(one("connecttimeout"))
                            : CONNECT_SECONDS,
                    methods(),
                    values.getOrDefault("identityfile", List.of()).stream()
                            .map(this::expand)
                            .toList(),
                    values.getOrDefault("certificatefile", List.of()).stream()
                            .map(this::expand)
                            .toList(),
                    isOn("identitiesonly"),
                    agentSocket(),
                    Stream.of("userknownhostsfile", "globalknownhostsfile")
                            .map(key -> one(key).isEmpty() ? "/dev/null" : one(key))
                            // Files are printed on one line, unquoted, each with its full path.
                            .flatMap(files -> Stream.of(files.split(" (?=[/~])", -1)))
                            .map(this::expand)
                            .toList(),
                    switch (one("stricthostkeychecking")) {
                        case "ask" -> Hop.NewKeys.ASK;
                        case "true", "yes" -> Hop.NewKeys.REFUSE;
                        default -> Hop.NewKeys.ACCEPT;
                    },
                    isOn("hashknownhosts"));
        }

        private List<String> methods() {
            String preferred = one("preferredauthentications");
            return Stream.of((preferred.isEmpty() ? "publickey,keyboard-interactive,password" : preferred)
                            .split(",", -1))
                    .filter(method -> switch (method) {
                        case "publickey" -> isOn("pubkeyauthentication");
                        case "keyboard-interactive" -> isOn("kbdinteractiveauthentication") && !isOn("batchmode");
                        case "password" -> isOn("passwordauthentication") && !isOn("batchmode");
                        default -> false;
                    })
                    .toList();
        }

        private String agentSocket() {
            String agent = values.getOrDefault("identityagent", List.of("SSH_AUTH_SOCK"))
                    .get(0);
            if (agent.matches("SSH_AUTH_SOCK|\\$\\w+")) {
                return System.getenv().getOrDefault(agent.replace("$", ""), "");
            }
            return expand(one("identityagent"));
        }

        String one(String key) {
            String value = values.getOrDefault(key, List.of("")).get(0);
            return value.equals("none") ? "" : value;
        }

        private boolean isOn(String key) {
            return !List.of("", "no", "false").contains(one(key));
        }

        String expand(String text) {
            return TOKEN.matcher(text)
                    .replaceAll(token -> Matcher.quoteReplacement(
                            switch (token.group()) {
                                case "~", "%d" -> System.getProperty("user.home");
                                case "%h" -> one("hostname");
                                case "%n" -> destination.host();
                                case "%p" -> one("port");
                                case "%r" -> one("user");
                                case "%u" -> System.getProperty("user.name");
                                case "%%" -> "%";
                                default ->
                                    token.group(1) == null
                                            ? token.group()
                                            : System.getenv().getOrDefault(token.group(1), "");
                            }));
        }
    }
}
