package org.dandori.internal.image;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.dandori.internal.json.Json;
import org.jspecify.annotations.Nullable;

/** Asks an OCI registry, without logging in, what a tag stands for now. */
public final class Registry {
    private static final int PATIENCE_MILLIS = 15_000;
    private static final int LONGEST_TOKEN = 1 << 16;
    private static final Pattern PARAMETER = Pattern.compile("(\\w++)=\"([^\"]*+)\"");

    /** With the lists, so that each node takes the image for its own kind of processor. */
    private static final String MANIFESTS = "application/vnd.oci.image.index.v1+json,"
            + " application/vnd.docker.distribution.manifest.list.v2+json,"
            + " application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json";

    private final Map<String, String> environment;

    /** @param token null if the service has given none */
    record Grant(@Nullable String token) {}

    private record Answer(int status, String digest, String challenge) {}

    /** @param environment may name a proxy */
    public Registry(Map<String, String> environment) {
        this.environment = environment;
    }

    /**
     * Empty if the registry says that there is no such image.
     *
     * @throws IOException if it does not say either way
     */
    public Optional<String> digestOf(ImageName.InRegistry image) throws IOException {
        String host = image.registry().equals(ImageName.InRegistry.DOCKER_HUB)
                ? "registry-1." + image.registry()
                : image.registry();
        String place = host + "/v2/" + image.repository() + "/manifests/" + image.tag();
        try {
            return digestAt((image.isOnLoopback() ? "http://" : "https://") + place, image);
        } catch (UnknownHostException unknown) {
            throw new IOException("there is no address for " + unknown.getMessage(), unknown);
        } catch (IllegalArgumentException badAddress) {
            throw new IOException("an address on the way to it is malformed", badAddress);
        }
    }

    private Optional<String> digestAt(String address, ImageName.InRegistry image) throws IOException {
        Answer answer = ask(address, "", image);
        if (answer.status() == HttpURLConnection.HTTP_UNAUTHORIZED
                && answer.challenge().toLowerCase(Locale.ROOT).startsWith("bearer ")) {
            answer = ask(address, token(answer.challenge(), image), image);
        }
        return switch (answer.status()) {
            case HttpURLConnection.HTTP_NOT_FOUND -> Optional.empty();
            case HttpURLConnection.HTTP_UNAUTHORIZED, HttpURLConnection.HTTP_FORBIDDEN ->
                throw new IOException("it has no such image, or shows it only after a login");
            case HttpURLConnection.HTTP_OK -> {
                if (!answer.digest().matches("sha256:[0-9a-f]{64}")) {
                    throw new IOException("its answer has no digest");
                }
                yield Optional.of(answer.digest());
            }
            default -> throw new IOException("it answered with HTTP status " + answer.status());
        };
    }

    /** HEAD does not count against a registry's limit on pulls. */
    private Answer ask(String address, String token, ImageName.InRegistry image) throws IOException {
        HttpURLConnection connection = open(address, image);
        try {
            connection.setRequestMethod("HEAD");
            connection.setRequestProperty("Accept", MANIFESTS);
            if (!token.isEmpty()) {
                connection.setRequestProperty("Authorization", "Bearer " + token);
            }
            return new Answer(
                    connection.getResponseCode(),
                    Objects.requireNonNullElse(connection.getHeaderField("Docker-Content-Digest"), ""),
                    Objects.requireNonNullElse(connection.getHeaderField("WWW-Authenticate"), ""));
        } finally {
            connection.disconnect();
        }
    }

    /** Empty if strangers get none. */
    private String token(String challenge, ImageName.InRegistry image) throws IOException {
        Map<String, String> parameters = new HashMap<>();
        for (Matcher each = PARAMETER.matcher(challenge); each.find(); ) {
            parameters.put(each.group(1), each.group(2));
        }
        String realm = parameters.getOrDefault("realm", "");
        if (!realm.startsWith("https://") && !(image.isOnLoopback() && realm.startsWith("http://"))) {
            return "";
        }
        HttpURLConnection connection = open(
                realm + (realm.contains("?") ? "&" : "?") + "service="
                        + URLEncoder.encode(parameters.getOrDefault("service", ""), StandardCharsets.UTF_8)
                        + "&scope=repository:" + image.repository() + ":pull",
                image);
        try {
            if (connection.getResponseCode() != HttpURLConnection.HTTP_OK) {
                return "";
            }
            try (InputStream body = connection.getInputStream()) {
                return Objects.requireNonNullElse(
                        Json.read(body.readNBytes(LONGEST_TOKEN), Grant.class).token(), "");
            }
        } finally {
            connection.disconnect();
        }
    }

    private HttpURLConnection open(String address, ImageName.InRegistry image) throws IOException {
        URI target = URI.create(address);
        HttpURLConnection connection = (HttpURLConnection)
                target.toURL().openConnection(image.isOnLoopback() ? Proxy.NO_PROXY : proxyFor(target));
        connection.setConnectTimeout(PATIENCE_MILLIS);
        connection.setReadTimeout(PATIENCE_MILLIS);
        connection.setUseCaches(false);
        return connection;
    }

    /** Java pays no heed to the variables that the runtimes go by. */
    private Proxy proxyFor(URI target) {
        String named = variable("https_proxy");
        String host = "." + target.getHost();
        if (named.isEmpty()
                || Stream.of(variable("no_proxy").split("[, ]+", -1))
                        .anyMatch(end -> end.equals("*") || host.endsWith(end.startsWith(".") ? end : "." + end))) {
            return Proxy.NO_PROXY;
        }
        URI proxy = URI.create(named.contains("://") ? named : "http://" + named);
        return new Proxy(
                Proxy.Type.HTTP,
                InetSocketAddress.createUnresolved(proxy.getHost(), proxy.getPort() < 0 ? 80 : proxy.getPort()));
    }

    private String variable(String name) {
        return environment.getOrDefault(name.toUpperCase(Locale.ROOT), environment.getOrDefault(name, ""));
    }
}
