package tarn.intake.body;

import java.io.IOException;
import java.io.InputStream;
import tarn.kit.io.BulkInputStream;

/** A stream that counts the bytes read, and ends after a given length. */
public final class BoundedCountingInputStream extends BulkInputStream {
    private final InputStream source;
    private final long length;
    private long position;

    public BoundedCountingInputStream(InputStream source, long length) {
        this.source = source;
        this.length = length;
    }

    public long position() {
        return position;
    }

    @Override
    protected int readSome(byte[] target, int offset, int wanted) throws IOException {
        int count = position == length ? -1 : source.read(target, offset, (int) Math.min(wanted, length - position));
        position += Math.max(count, 0);
        return count;
    }

    @Override
    public void close() throws IOException {
        source.close();
    }
}
