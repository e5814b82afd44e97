package tarn.shell;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Passes a reply through, and on close ends its last line. The underlying stream stays open. */
final class NewlineTerminatingOutput extends FilterOutputStream {
    private boolean midLine;

    NewlineTerminatingOutput(OutputStream out) {
        super(out);
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        out.write(bytes, offset, length);
        midLine = length == 0 ? midLine : bytes[offset + length - 1] != '\n';
    }

    @Override
    public void close() throws IOException {
        if (midLine) {
            write('\n');
        }
        flush();
    }
}
