package tarn.intake.body;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import tarn.api.load.BufferedBody;

/** A body over an array that is already in memory. */
public final class ByteArrayBody implements BufferedBody {
    private final byte[] bytes;

    public ByteArrayBody(byte[] bytes) {
        this.bytes = bytes;
    }

    @Override
    public long size() {
        return bytes.length;
    }

    @Override
    public InputStream open() {
        return new ByteArrayInputStream(bytes);
    }

    @Override
    public BufferedBody share() {
        return this;
    }

    @Override
    public void close() {
        // Nothing to release.
    }
}
