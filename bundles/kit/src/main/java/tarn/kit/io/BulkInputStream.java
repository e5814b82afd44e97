package tarn.kit.io;

import java.io.IOException;
import java.io.InputStream;

/** An input stream that only has to say how an array is read. */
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

    /** Reads at least one byte of the length, which is positive, or returns -1 at the end. */
    protected abstract int readSome(byte[] target, int offset, int length) throws IOException;
}
