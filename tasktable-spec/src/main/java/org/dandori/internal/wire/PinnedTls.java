package org.dandori.internal.wire;

import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** Trusts one key and nothing else: no authority, host name or date, so no clock is compared. */
public final class PinnedTls implements X509TrustManager {
    private static final int HANDSHAKE_MILLIS = 30_000;
    private static final Map<String, SSLContext> CONTEXTS = new ConcurrentHashMap<>();

    private final String pin;

    private PinnedTls(String pin) {
        this.pin = pin;
    }

    public static SSLContext context(String pin) {
        return CONTEXTS.computeIfAbsent(pin, key -> {
            try {
                SSLContext context = SSLContext.getInstance("TLSv1.3");
                context.init(new KeyManager[0], new TrustManager[] {new PinnedTls(key)}, null);
                return context;
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    static Transport handshake(Socket socket, String pin) throws IOException {
        String host = socket.getInetAddress().getHostAddress();
        SSLSocket secure =
                (SSLSocket) context(pin).getSocketFactory().createSocket(socket, host, socket.getPort(), true);
        secure.setEnabledProtocols(new String[] {"TLSv1.3"});
        socket.setSoTimeout(HANDSHAKE_MILLIS);
        secure.startHandshake();
        socket.setSoTimeout(0);
        return Transport.of(secure, socket);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        if (!Secrets.pin(chain[0].getPublicKey()).equals(pin)) {
            throw new CertificateException("its key is not the one in the invite");
        }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw new CertificateException("clients are known by their tokens");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
