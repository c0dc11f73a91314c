package org.dandori.internal.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Public registries want a token even of strangers, which the real one in the system tests does not. */
class RegistryTest {
    private static final String DIGEST = "sha256:" + "ab".repeat(32);

    private HttpServer server;
    private String address;

    @BeforeEach
    void serve() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        address = "127.0.0.1:" + server.getAddress().getPort();
        server.createContext("/token", call -> {
            boolean open = call.getRequestURI().getQuery().equals("service=here&scope=repository:lab/open:pull");
            byte[] body = ("{\"token\": \"" + (open ? "good" : "useless") + "\", \"expires_in\": 300}")
                    .getBytes(StandardCharsets.UTF_8);
            call.sendResponseHeaders(200, body.length);
            call.getResponseBody().write(body);
            call.close();
        });
        server.createContext("/v2/", call -> {
            boolean admitted = "Bearer good".equals(call.getRequestHeaders().getFirst("Authorization"));
            call.getResponseHeaders()
                    .set(
                            admitted ? "Docker-Content-Digest" : "WWW-Authenticate",
                            admitted ? DIGEST : "Bearer realm=\"http://" + address + "/token\",service=\"here\"");
            call.sendResponseHeaders(
                    !admitted ? 401 : call.getRequestURI().getPath().endsWith("/manifests/1") ? 200 : 404, -1);
            call.close();
        });
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private Optional<String> digestOf(String name) throws IOException {
        return new Registry(Map.of()).digestOf((ImageName.InRegistry) ImageName.parse(address + "/" + name));
    }

    @Test
    void aStrangersTokenShowsOpenImagesOnly() throws IOException {
        assertThat(digestOf("lab/open:1")).contains(DIGEST);
        assertThat(digestOf("lab/open:2")).isEmpty();
        assertThatThrownBy(() -> digestOf("lab/closed:1")).hasMessageContaining("after a login");
    }
}
