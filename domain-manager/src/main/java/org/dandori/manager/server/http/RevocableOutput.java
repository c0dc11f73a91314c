package org.dandori.manager.server.http;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** A download that ends when its credential does. */
final class RevocableOutput extends FilterOutputStream {
    private static final long LOOK_NANOS = 500_000_000;

    private final Runnable check;
    private long checked = System.nanoTime();

    /** @param check throws once the credential is void */
    RevocableOutput(OutputStream out, Runnable check) {
        super(out);
        this.check = check;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (System.nanoTime() - checked > LOOK_NANOS) {
            check.run();
            checked = System.nanoTime();
        }
        out.write(bytes, offset, length);
    }
}
