package org.dandori.remote.login;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.jcraft.jsch.Identity;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A user certificate, offered in place of the key that signs for it, whether that lies in a file or in ssh-agent. */
final class CertifiedKey implements Identity {
    private static final String SUFFIX = "-cert-v01@openssh.com";

    private final String name;
    private final byte[] certificate;
    private final Identity signer;

    CertifiedKey(String name, byte[] certificate, Identity signer) {
        this.name = name;
        this.certificate = certificate;
        this.signer = signer;
    }

    /** Empty if the file holds no certificate for any of the keys. */
    static Optional<Identity> read(String file, List<Identity> keys) {
        try {
            byte[] certificate = Base64.getDecoder()
                    .decode(Files.readString(Path.of(file), ISO_8859_1).strip().split("\\s+", -1)[1]);
            return keys.stream()
                    .filter(key -> certifies(certificate, key))
                    .findFirst()
                    .map(key -> new CertifiedKey(file, certificate, key));
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException none) {
            return Optional.empty();
        }
    }

    static boolean isCertificate(Identity key) {
        return key.getAlgName().endsWith(SUFFIX);
    }

    /** A certificate begins with its kind and a nonce, a key with its kind, and then both have the key's numbers. */
    static boolean certifies(byte[] certificate, Identity key) {
        byte[] plain = key.getPublicKeyBlob();
        if (plain == null) {
            return false;
        }
        int inKey = endOfField(plain, 0);
        int inCertificate = endOfField(certificate, endOfField(certificate, 0));
        int end = inCertificate + plain.length - inKey;
        return end <= certificate.length && Arrays.equals(plain, inKey, plain.length, certificate, inCertificate, end);
    }

    private static int endOfField(byte[] bytes, int start) {
        return start + Integer.BYTES + ByteBuffer.wrap(bytes).getInt(start);
    }

    @Override
    public String getAlgName() {
        return new String(certificate, Integer.BYTES, endOfField(certificate, 0) - Integer.BYTES, ISO_8859_1);
    }

    @Override
    public byte[] getPublicKeyBlob() {
        return certificate;
    }

    @Override
    public byte @Nullable [] getSignature(byte[] data) {
        return signer.getSignature(data);
    }

    @Override
    public byte @Nullable [] getSignature(byte[] data, String algorithm) {
        return signer.getSignature(data, algorithm.replace(SUFFIX, ""));
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public boolean setPassphrase(byte[] passphrase) {
        return true;
    }

    @Override
    public boolean isEncrypted() {
        return false;
    }

    @Override
    public void clear() {}
}
