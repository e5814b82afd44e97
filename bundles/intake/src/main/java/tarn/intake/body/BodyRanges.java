package tarn.intake.body;

import java.io.IOException;
import java.io.InputStream;
import tarn.api.load.BufferedBody;
import tarn.kit.io.BulkInputStream;

/** A body made of some ranges of another, which it keeps open. */
public final class BodyRanges implements BufferedBody {
    private final BufferedBody whole;
    private final long[] bounds;

    /** @param bounds the start and the end of each range, in ascending order */
    public BodyRanges(BufferedBody whole, long[] bounds) {
        this.whole = whole;
        this.bounds = bounds;
    }

    @Override
    public long size() {
        long size = 0;
        for (int at = 0; at < bounds.length; at += 2) {
            size += bounds[at + 1] - bounds[at];
        }
        return size;
    }

    @Override
    public InputStream open() throws IOException {
        return new RangeInputStream(whole.open());
    }

    @Override
    public BufferedBody share() {
        return new BodyRanges(whole.share(), bounds);
    }

    @Override
    public void close() {
        whole.close();
    }

    private final class RangeInputStream extends BulkInputStream {
        private final InputStream source;
        private int nextBound;
        private long position;
        private long rangeEnd;

        RangeInputStream(InputStream source) {
            this.source = source;
        }

        @Override
        protected int readSome(byte[] target, int offset, int length) throws IOException {
            while (position == rangeEnd) {
                if (nextBound == bounds.length) {
                    return -1;
                }
                source.skipNBytes(bounds[nextBound] - position);
                position = bounds[nextBound++];
                rangeEnd = bounds[nextBound++];
            }
            int count = source.read(target, offset, (int) Math.min(length, rangeEnd - position));
            position += Math.max(0, count);
            return count;
        }

        @Override
        public void close() throws IOException {
            source.close();
        }
    }
}
