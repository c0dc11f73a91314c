package org.dandori.remote.login;

import com.jcraft.jsch.JSch;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.KeyPair;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

/** SSH keys without a passphrase, for the manager to log in with. */
public final class FreshKey {
    private FreshKey() {}

    /** The text of a new private key's file. */
    public static String make() throws IOException {
        try {
            ByteArrayOutputStream text = new ByteArrayOutputStream();
            KeyPair.genKeyPair(new JSch(), KeyPair.ECDSA, 256).writePrivateKey(text);
            return text.toString(StandardCharsets.UTF_8);
        } catch (JSchException e) {
            throw new IOException("cannot make an SSH key: " + e.getMessage(), e);
        }
    }

    /** As authorized_keys holds it. */
    public static String publicHalf(String privateKey) throws IOException {
        try {
            KeyPair key = KeyPair.load(new JSch(), privateKey.getBytes(StandardCharsets.UTF_8), null);
            return key.getKeyTypeString() + " " + Base64.getEncoder().encodeToString(key.getPublicKeyBlob());
        } catch (JSchException e) {
            throw new IOException("cannot read an SSH key: " + e.getMessage(), e);
        }
    }
}
