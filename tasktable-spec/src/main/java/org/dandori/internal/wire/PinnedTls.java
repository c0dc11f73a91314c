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

/** Trusts one key, and those that it has handed over to. There is no authority, host name or date, so no clock is compared. */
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
        for (int place = 0; !Secrets.pin(chain[place].getPublicKey()).equals(pin); place++) {
            if (place + 1 == chain.length || !isSignedBy(chain[place], chain[place + 1])) {
                throw new CertificateException("its key is not the one in the invite");
            }
        }
    }

    private static boolean isSignedBy(X509Certificate later, X509Certificate earlier) {
        try {
            later.verify(earlier.getPublicKey());
            return true;
        } catch (GeneralSecurityException e) {
            return false;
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
