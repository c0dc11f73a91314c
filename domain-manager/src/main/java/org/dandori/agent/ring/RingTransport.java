package org.dandori.agent.ring;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.agent.RingMessage;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Secrets;
import org.jspecify.annotations.Nullable;

/**
 * Carries one message a connection between members, sealed with AES-GCM under the receiver's key. A replay gains
 * nothing, since the manager checks every start.
 */
final class RingTransport implements Closeable {
    private static final int PATIENCE_MILLIS = 1000;
    private static final int LONGEST = 4 << 20;
    private static final int NONCE = 12;
    private static final int TAG_BITS = 128;
    private static final SecureRandom RANDOM = new SecureRandom();

    final String key = Secrets.fresh();
    private final ServerSocket server;

    /** @param address null for all of the machine's */
    RingTransport(@Nullable InetAddress address, Executor readers, Consumer<RingMessage> receiver) throws IOException {
        server = new ServerSocket(0, 0, address);
        Threads.start("ring-listener", () -> accept(readers, receiver));
    }

    int port() {
        return server.getLocalPort();
    }

    /** Blocks until the member has opened the message, and tells whether it did. */
    static boolean deliver(RingMessage.Member member, RingMessage message) {
        byte[] nonce = new byte[NONCE];
        RANDOM.nextBytes(nonce);
        for (String address : member.addresses()) {
            try (Socket socket = new Socket()) {
                byte[] sealed =
                        cipher(Cipher.ENCRYPT_MODE, member.key(), nonce).doFinal(Json.bytes(new Letter(message)));
                socket.setTcpNoDelay(true);
                socket.setSoTimeout(PATIENCE_MILLIS);
                socket.connect(new InetSocketAddress(address, member.port()), PATIENCE_MILLIS);
                socket.getOutputStream()
                        .write(ByteBuffer.allocate(Integer.BYTES + NONCE + sealed.length)
                                .putInt(sealed.length)
                                .put(nonce)
                                .put(sealed)
                                .array());
                if (MessageDigest.isEqual(socket.getInputStream().readNBytes(NONCE), receipt(member.key(), nonce))) {
                    return true;
                }
            } catch (IOException | GeneralSecurityException e) {
                // Its next address may do, and the caller has the manager to fall back on.
            }
        }
        return false;
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    /** Wraps a message so that its kind travels with it. */
    public record Letter(RingMessage message) {}

    private void accept(Executor readers, Consumer<RingMessage> receiver) {
        while (!server.isClosed()) {
            try {
                Socket socket = server.accept();
                try {
                    readers.execute(() -> read(socket, receiver));
                } catch (RejectedExecutionException e) {
                    socket.close();
                }
            } catch (IOException e) {
                // Closed, or one connection failed; the loop's test tells which.
            }
        }
    }

    private void read(Socket socket, Consumer<RingMessage> receiver) {
        try (socket) {
            socket.setSoTimeout(PATIENCE_MILLIS);
            DataInputStream in = new DataInputStream(socket.getInputStream());
            int length = in.readInt();
            if (length <= 0 || length > LONGEST) {
                return;
            }
            byte[] nonce = in.readNBytes(NONCE);
            byte[] plain = cipher(Cipher.DECRYPT_MODE, key, nonce).doFinal(in.readNBytes(length));
            RingMessage message = Json.read(plain, Letter.class).message();
            socket.getOutputStream().write(receipt(key, nonce));
            receiver.accept(message);
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            // Not from a member of the ring: it gets no receipt and has no effect.
        }
    }

    /** Only one who holds the key can give it, so another program on that port is not taken for the member. */
    private static byte[] receipt(String key, byte[] nonce) throws GeneralSecurityException {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        digest.update(nonce);
        return Arrays.copyOf(digest.digest(key.getBytes(StandardCharsets.UTF_8)), NONCE);
    }

    private static Cipher cipher(int mode, String key, byte[] nonce) throws GeneralSecurityException {
        byte[] secret = MessageDigest.getInstance("SHA-256").digest(key.getBytes(StandardCharsets.UTF_8));
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, new SecretKeySpec(secret, "AES"), new GCMParameterSpec(TAG_BITS, nonce));
        return cipher;
    }
}
