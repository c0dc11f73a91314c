package org.dandori.internal.wire;

import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The credential of one run of a task. Its agent derives it from the node's own token without asking the manager,
 * which stores nothing for it and honours it while that run is alive on that node.
 */
public record TaskToken(String node, String job, long run, String proof) {
    private static final String PREFIX = "task/";

    /** Finding the algorithm costs more than using it, and every task gets a token. */
    private static final ThreadLocal<@Nullable Mac> MACS = new ThreadLocal<>();

    public static String derive(String nodeToken, String node, String job, long run) {
        return PREFIX + job + "/" + run + "/" + prove(Secrets.hash(nodeToken), job, run) + "/" + node;
    }

    /** What a token says it is, unverified; empty if it is not a task's. */
    public static Optional<TaskToken> parse(String token) {
        String[] parts = token.split("/", 5);
        if (!token.startsWith(PREFIX) || parts.length != 5 || !parts[2].matches("[0-9]{1,18}")) {
            return Optional.empty();
        }
        return Optional.of(new TaskToken(parts[4], parts[1], Long.parseLong(parts[2]), parts[3]));
    }

    public boolean verify(String nodeTokenHash) {
        return MessageDigest.isEqual(utf8(prove(nodeTokenHash, job, run)), utf8(proof));
    }

    private static String prove(String nodeTokenHash, String job, long run) {
        try {
            Mac mac = MACS.get();
            if (mac == null) {
                mac = Mac.getInstance("HmacSHA256");
                MACS.set(mac);
            }
            mac.init(new SecretKeySpec(utf8(nodeTokenHash), "HmacSHA256"));
            return Secrets.encode(mac.doFinal(utf8(job + "/" + run)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
