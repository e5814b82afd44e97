package tarn.intake.append;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import tarn.intake.body.ReopenableInput;

/** Where the first line and the last few lines of some bytes end. */
public final class LineEnds {
    /** A row of more lines than this is not waited for, since its quote may never be closed. */
    private static final int KEPT_LINES = 20;

    private final long[] lastEnds = new long[KEPT_LINES + 1];
    private long count;
    private long firstEnd;
    private long size;

    private LineEnds() {}

    /** The charset must have a fixed byte order. */
    public static LineEnds of(ReopenableInput bytes, Charset charset) throws IOException {
        byte[] lineFeed = "\n".getBytes(charset);
        byte[] carriageReturn = "\r".getBytes(charset);
        int unit = lineFeed.length;
        int significant = lineFeed[0] == 0 ? unit - 1 : 0;
        LineEnds ends = new LineEnds();
        byte[] buffer = new byte[64 << 10];
        long returnEnd = -1;
        try (InputStream in = bytes.open()) {
            for (int length; (length = in.readNBytes(buffer, 0, buffer.length)) > 0; ends.size += length) {
                for (int at = 0; at + unit <= length; at += unit) {
                    byte b = buffer[at + significant];
                    if (b == lineFeed[significant] && Arrays.equals(buffer, at, at + unit, lineFeed, 0, unit)) {
                        ends.add(ends.size + at + unit, returnEnd == ends.size + at);
                    } else if (b == carriageReturn[significant]
                            && Arrays.equals(buffer, at, at + unit, carriageReturn, 0, unit)) {
                        returnEnd = ends.size + at + unit;
                        ends.add(returnEnd, false);
                    }
                }
            }
        }
        return ends;
    }

    public long size() {
        return size;
    }

    /** The length of the lines that have a line end. */
    public long completeLinesLength() {
        return lastEnds[(int) (count % lastEnds.length)];
    }

    /** With its line end, if it has one. */
    long firstLineLength() {
        return count == 0 ? size : firstEnd;
    }

    /** Where a line begins, counted from 1, if it is one of the last. Otherwise the {@link #completeLinesLength}. */
    long startOf(long line) {
        return line < 1 || line > count || line <= count - KEPT_LINES
                ? completeLinesLength()
                : lastEnds[(int) ((line - 1) % lastEnds.length)];
    }

    private void add(long end, boolean completesLineEnd) {
        count += completesLineEnd ? 0 : 1;
        lastEnds[(int) (count % lastEnds.length)] = end;
        firstEnd = count == 1 ? end : firstEnd;
    }
}
