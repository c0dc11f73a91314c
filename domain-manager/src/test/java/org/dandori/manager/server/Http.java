package org.dandori.manager.server;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Dialer;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Transport;

/** One HTTP exchange with a manager, by the same ways in as any other client. */
record Http(int status, String head, String body) {
    static Http send(Endpoint endpoint, String method, String path, String token, String body) throws IOException {
        byte[] request = (method + " " + path + " HTTP/1.0\r\nHost: localhost\r\n"
                        + (token.isEmpty() ? "" : "Authorization: Bearer " + token + "\r\n")
                        + "Content-Length: " + body.getBytes(StandardCharsets.UTF_8).length + "\r\n\r\n" + body)
                .getBytes(StandardCharsets.UTF_8);
        ByteArrayOutputStream response = new ByteArrayOutputStream();
        try (Transport transport = Dialer.dial(endpoint)) {
            transport.write(request, 0, request.length);
            byte[] buffer = new byte[8192];
            for (int count = 0; count >= 0; count = transport.read(buffer, 0, buffer.length)) {
                response.write(buffer, 0, count);
            }
        }
        String[] parts = response.toString(StandardCharsets.UTF_8).split("\r\n\r\n", 2);
        return new Http(Integer.parseInt(parts[0].substring(9, 12)), parts[0], parts[1]);
    }

    static Http post(Credential credential, String name, String body) throws IOException {
        return send(credential.endpoint(), "POST", "/api/v1/" + name, credential.token(), body);
    }
}
