package tarn.store.columnar.file;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** The CRC-32C of each kind of row in the file. It covers the kind and the key, so a misplaced row fails too. */
enum RowChecksum {
    PART(1),
    CHUNK(2),
    TABLE(3),
    ROLLUP(4),
    UNUSED(5),
    UNCHECKED(6);

    static final byte[] NO_BYTES = {};

    private final byte kind;

    RowChecksum(int kind) {
        this.kind = (byte) kind;
    }

    int of(byte[] bytes, long... numbers) {
        ByteBuffer key = ByteBuffer.allocate(1 + Long.BYTES * numbers.length).put(kind);
        for (long number : numbers) {
            key.putLong(number);
        }
        CRC32C crc = new CRC32C();
        crc.update(key.array());
        crc.update(bytes);
        return (int) crc.getValue();
    }
}
