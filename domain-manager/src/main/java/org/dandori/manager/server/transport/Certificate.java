package org.dandori.manager.server.transport;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.dandori.internal.wire.Secrets;
import org.jspecify.annotations.Nullable;

/**
 * The manager's key, and a certificate that merely carries it, as clients pin the key. The JDK can read certificates
 * but has no API to make one. Stored, so add fields and rename none.
 *
 * @param earlier the certificates of the keys before it, newest first. Each of those keys has signed the next
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record Certificate(byte[] privateKey, byte[] certificate, String pin, List<byte[]> earlier) {
    /** Java refuses a chain of more than ten. */
    private static final int MOST_EARLIER = 8;

    private static final int SEQUENCE = 0x30;
    private static final String VERSION_3_SERIAL_1 = "a003020102020101";
    private static final String ECDSA_WITH_SHA256 = "300a06082a8648ce3d040302";
    private static final String COMMON_NAME = "0603550403";

    public static Certificate create(String domain) throws GeneralSecurityException {
        return create(domain, null, List.of());
    }

    /** A new key, which whoever trusts this one or one of the last before it will take. */
    Certificate successor(String domain) throws GeneralSecurityException {
        return create(
                domain,
                key(),
                Stream.concat(Stream.of(certificate), earlier.stream())
                        .limit(MOST_EARLIER)
                        .toList());
    }

    /** @param signer null for the new key itself */
    private static Certificate create(String domain, @Nullable PrivateKey signer, List<byte[]> earlier)
            throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(new ECGenParameterSpec("secp256r1"));
        KeyPair pair = generator.generateKeyPair();
        byte[] name = der(SEQUENCE, der(0x31, der(SEQUENCE, hex(COMMON_NAME), der(0x0c, ascii("Dandori " + domain)))));
        byte[] always = der(SEQUENCE, der(0x17, ascii("200101000000Z")), der(0x18, ascii("99991231235959Z")));
        byte[] body = der(
                SEQUENCE,
                hex(VERSION_3_SERIAL_1),
                hex(ECDSA_WITH_SHA256),
                name,
                always,
                name,
                pair.getPublic().getEncoded());
        Signature signature = Signature.getInstance("SHA256withECDSA");
        signature.initSign(signer == null ? pair.getPrivate() : signer);
        signature.update(body);
        byte[] whole = der(SEQUENCE, body, hex(ECDSA_WITH_SHA256), der(0x03, new byte[1], signature.sign()));
        return new Certificate(pair.getPrivate().getEncoded(), whole, Secrets.pin(pair.getPublic()), earlier);
    }

    private PrivateKey key() throws GeneralSecurityException {
        return KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(privateKey));
    }

    public SSLContext context() throws GeneralSecurityException, IOException {
        CertificateFactory parser = CertificateFactory.getInstance("X.509");
        X509Certificate[] chain = new X509Certificate[1 + earlier.size()];
        for (int place = 0; place < chain.length; place++) {
            chain[place] = (X509Certificate) parser.generateCertificate(
                    new ByteArrayInputStream(place == 0 ? certificate : earlier.get(place - 1)));
        }
        // Only a way to hand the key over, in memory. PKCS12 would spend its time stretching the empty password.
        KeyStore keys = KeyStore.getInstance("JKS");
        keys.load(null, null);
        keys.setKeyEntry("manager", key(), new char[0], chain);
        KeyManagerFactory managers = KeyManagerFactory.getInstance("SunX509");
        managers.init(keys, new char[0]);
        SSLContext context = SSLContext.getInstance("TLSv1.3");
        context.init(managers.getKeyManagers(), new TrustManager[0], null);
        return context;
    }

    private static byte[] der(int tag, byte[]... parts) {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        for (byte[] part : parts) {
            content.writeBytes(part);
        }
        int length = content.size();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        if (length > 0xff) {
            out.write(0x82);
            out.write(length >> 8);
        } else if (length > 0x7f) {
            out.write(0x81);
        }
        out.write(length);
        out.writeBytes(content.toByteArray());
        return out.toByteArray();
    }

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits);
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }
}
