package org.dandori.cli.job;

import java.io.ByteArrayOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** Starts each line with a tag and a tab. */
final class TaggedOutput extends FilterOutputStream {
    private final byte[] tag;
    private boolean atLineStart = true;

    TaggedOutput(OutputStream target, String tag) {
        super(target);
        this.tag = (tag + "\t").getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        ByteArrayOutputStream tagged = new ByteArrayOutputStream(length + tag.length);
        for (int i = offset; i < offset + length; i++) {
            if (atLineStart) {
                tagged.writeBytes(tag);
            }
            tagged.write(bytes[i]);
            atLineStart = bytes[i] == '\n';
        }
        tagged.writeTo(out);
    }
}
