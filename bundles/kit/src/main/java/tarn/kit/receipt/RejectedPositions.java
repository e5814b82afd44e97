package tarn.kit.receipt;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.BitSet;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;
import tarn.api.store.Receipt;

/** The note on a file's receipt that says which of its rows were rejected, counted from 0. */
public final class RejectedPositions {
    public static final String NOTE = "rejected_at";

    private RejectedPositions() {}

    public static String encode(BitSet positions) {
        return Base64.getEncoder()
                .encodeToString(readAll(new DeflaterInputStream(new ByteArrayInputStream(positions.toByteArray()))));
    }

    /** Empty if the receipt has no such note. */
    public static BitSet of(Receipt receipt) {
        String note = receipt.notes().get(NOTE);
        return note == null
                ? new BitSet()
                : BitSet.valueOf(readAll(new InflaterInputStream(
                        new ByteArrayInputStream(Base64.getDecoder().decode(note)))));
    }

    private static byte[] readAll(InputStream stream) {
        try (stream) {
            return stream.readAllBytes();
        } catch (IOException malformed) {
            throw new UncheckedIOException(malformed);
        }
    }
}
