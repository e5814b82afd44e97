package tarn.operator.archive;

import com.fulcrumgenomics.jlibdeflate.LibdeflateCompressor;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.slf4j.LoggerFactory;

/** Writes gzip with libdeflate, which is faster than zlib but takes only whole buffers. Each becomes a gzip member. */
final class LibdeflateOutputStream extends OutputStream {
    /** Small enough to stay in the processor's cache, and to hold up the garbage collector for under a millisecond. */
    private static final int MEMBER_BYTES = 256 << 10;

    private static final int ZLIB_BUFFER_BYTES = 32 << 10;
    private static final boolean AVAILABLE = isAvailable();

    private final OutputStream out;
    private final byte[] plain;
    private final byte[] member;
    private final LibdeflateCompressor compressor;
    private int buffered;
    private boolean closed;

    private LibdeflateOutputStream(OutputStream out, int memberBytes) {
        this.out = out;
        compressor = new LibdeflateCompressor(Deflater.BEST_SPEED);
        plain = new byte[memberBytes];
        member = new byte[compressor.gzipCompressBound(memberBytes)];
    }

    /** The fastest gzip stream for about so many bytes. For a few, zlib is as fast and needs smaller buffers. */
    static OutputStream gzip(OutputStream out, long expectedBytes) throws IOException {
        if (expectedBytes >= ZLIB_BUFFER_BYTES && AVAILABLE) {
            return new LibdeflateOutputStream(out, (int) Math.min(MEMBER_BYTES, expectedBytes));
        }
        return new GZIPOutputStream(out, ZLIB_BUFFER_BYTES) {
            {
                def.setLevel(Deflater.BEST_SPEED);
            }
        };
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int copied = 0; copied < length; ) {
            if (buffered == plain.length) {
                writeMember();
            }
            int count = Math.min(length - copied, plain.length - buffered);
            System.arraycopy(bytes, offset + copied, plain, buffered, count);
            buffered += count;
            copied += count;
        }
    }

    @Override
    public void close() throws IOException {
        if (!closed) {
            closed = true;
            try (out;
                    compressor) {
                writeMember();
            }
        }
    }

    private void writeMember() throws IOException {
        out.write(member, 0, compressor.gzipCompress(plain, 0, buffered, member, 0, member.length));
        buffered = 0;
    }

    private static boolean isAvailable() {
        try {
            new LibdeflateCompressor(Deflater.BEST_SPEED).close();
            return true;
        } catch (LinkageError missing) {
            LoggerFactory.getLogger(LibdeflateOutputStream.class)
                    .info(
                            "The archive is compressed with zlib, since libdeflate does not load: {}",
                            missing.toString());
            return false;
        }
    }
}
