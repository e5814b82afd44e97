package tarn.operator.archive;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;

/** A record of the archive index: a range of a file's uncompressed content, and the batches in it. */
public final class ArchiveRecord {
    private final String file;
    private final ArchiveExtent extent;
    private final ContentRange range;
    private final int batchCount;
    private final long sharedFileBytes;
    private final byte[] batches;

    /**
     * Some bytes of a file's uncompressed content.
     *
     * @param checksum their CRC-32C
     * @param endsLine whether the last is a line end; kept for shared files only
     */
    record ContentRange(long offset, long length, long checksum, boolean endsLine) {

        static ContentRange of(long offset, byte[] bytes) {
            CRC32C crc = new CRC32C();
            crc.update(bytes);
            return new ContentRange(offset, bytes.length, crc.getValue(), bytes[bytes.length - 1] == '\n');
        }

        long end() {
            return offset + length;
        }

        boolean isIn(byte[] content) {
            return end() <= content.length
                    && equals(of(offset, Arrays.copyOfRange(content, (int) offset, (int) end())));
        }
    }

    /**
     * @param file relative to the archive's directory
     * @param sharedFileBytes the size of a shared file that ends with this range; 0 for a batch's own file
     */
    ArchiveRecord(String file, ContentRange range, long sharedFileBytes, List<ArchivedBatch> batches)
            throws IOException {
        this.file = file;
        this.extent = batches.stream()
                .map(ArchiveExtent::of)
                .reduce(ArchiveExtent::union)
                .orElseThrow();
        this.range = range;
        this.batchCount = batches.size();
        this.sharedFileBytes = sharedFileBytes;
        this.batches = ArchivedBatchCodec.encode(batches);
    }

    /** Reads {@link #encode}. */
    ArchiveRecord(byte[] encoded) {
        ByteReader in = new ByteReader(encoded, 0);
        file = in.readText();
        extent = new ArchiveExtent(
                in.readText(),
                (int) in.readSigned(),
                in.readSigned(),
                in.readSigned(),
                in.readSigned(),
                in.readSigned());
        range = new ContentRange(in.readSigned(), in.readSigned(), in.readSigned(), in.readSigned() != 0);
        batchCount = (int) in.readSigned();
        sharedFileBytes = in.readSigned();
        batches = Arrays.copyOfRange(encoded, in.position(), encoded.length);
    }

    byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeText(file);
        out.writeText(extent.table());
        LongStream.of(
                        extent.origin(),
                        extent.lastBatchId(),
                        extent.after(),
                        extent.upTo(),
                        extent.lastMicros(),
                        range.offset(),
                        range.length(),
                        range.checksum(),
                        range.endsLine() ? 1 : 0,
                        batchCount,
                        sharedFileBytes)
                .forEach(out::writeSigned);
        out.writeBytes(batches, 0, batches.length);
        return out.toArray();
    }

    public String file() {
        return file;
    }

    /** The file's directory, as {@code YY/MM/DD}. */
    public String day() {
        return file.substring(0, file.lastIndexOf('/'));
    }

    public ArchiveExtent extent() {
        return extent;
    }

    public boolean isShared() {
        return sharedFileBytes > 0;
    }

    ContentRange range() {
        return range;
    }

    int batchCount() {
        return batchCount;
    }

    long sharedFileBytes() {
        return sharedFileBytes;
    }

    /** Those of a shared file are {@linkplain ArchivedBatch#withoutHashes without their hashes}. */
    List<ArchivedBatch> batches() throws IOException {
        return ArchivedBatchCodec.decode(batches, extent.table(), extent.origin());
    }
}
