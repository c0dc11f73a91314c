package org.dandori.internal.wire;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.zip.CRC32;
import org.dandori.internal.text.InputException;

/** All that a node or a user needs to join a domain. */
public record Invite(Endpoint endpoint, String secret) {
    private static final String PREFIX = "dandori_";

    /** One word, safe in a shell, with a checksum that catches a bad paste. */
    public String text() {
        byte[] body = (secret + "\n" + endpoint.pin() + "\n" + String.join("\n", endpoint.addresses()))
                .getBytes(StandardCharsets.UTF_8);
        ByteBuffer whole = ByteBuffer.allocate(Integer.BYTES + body.length)
                .putInt(checksum(body))
                .put(body);
        return PREFIX + Secrets.encode(whole.array());
    }

    /** Spaces and line breaks that a mail or a terminal put in are ignored. */
    public static Invite parse(String text) {
        String word = text.replaceAll("\\s", "");
        if (!word.startsWith(PREFIX)) {
            throw new InputException("that is not an invite: one starts with '" + PREFIX
                    + "' and comes from 'dandori node invite' or 'dandori user add'");
        }
        if (word.matches("[A-Za-z0-9_-]{16,}") && word.length() % 4 != 1) {
            ByteBuffer whole = ByteBuffer.wrap(Base64.getUrlDecoder().decode(word.substring(PREFIX.length())));
            int expected = whole.getInt();
            byte[] body = new byte[whole.remaining()];
            whole.get(body);
            List<String> parts = List.of(new String(body, StandardCharsets.UTF_8).split("\n", -1));
            if (checksum(body) == expected && parts.size() > 2) {
                return new Invite(new Endpoint(parts.subList(2, parts.size()), parts.get(1)), parts.get(0));
            }
        }
        throw new InputException("the invite is cut short or altered; copy the whole of it again");
    }

    private static int checksum(byte[] body) {
        CRC32 crc = new CRC32();
        crc.update(body);
        return (int) crc.getValue();
    }

    @Override
    public String toString() {
        return "an invite to " + endpoint.addresses();
    }
}
