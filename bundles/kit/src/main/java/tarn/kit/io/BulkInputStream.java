package tarn.kit.io;

import java.io.IOException;
import java.io.InputStream;

/** An input stream whose subclasses implement only the read into an array. */
public abstract class BulkInputStream extends InputStream {
    @Override
    public final int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public final int read(byte[] target, int offset, int length) throws IOException {
        return length == 0 ? 0 : readSome(target, offset, length);
    }

    /** Reads from 1 to {@code length} bytes and returns their count, or -1 at the end. The length is positive. */
    protected abstract int readSome(byte[] target, int offset, int length) throws IOException;
}
