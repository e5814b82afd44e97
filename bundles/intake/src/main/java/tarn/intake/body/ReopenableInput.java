package tarn.intake.body;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;

/** Bytes that can be opened more than once. */
@FunctionalInterface
public interface ReopenableInput {
    ReopenableInput EMPTY = InputStream::nullInputStream;

    InputStream open() throws IOException;

    static ReopenableInput of(byte[] bytes) {
        return () -> new ByteArrayInputStream(bytes);
    }

    default ReopenableInput followedBy(ReopenableInput rest) {
        return () -> new SequenceInputStream(open(), rest.open());
    }

    default ReopenableInput before(long offset) {
        return () -> new BoundedCountingInputStream(open(), offset);
    }

    default ReopenableInput from(long offset) {
        return () -> {
            InputStream in = open();
            in.skipNBytes(offset);
            return in;
        };
    }

    default void writeTo(OutputStream out) throws IOException {
        try (InputStream in = open()) {
            in.transferTo(out);
        }
    }
}
