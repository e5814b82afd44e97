package tarn.operator.archive;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LibdeflateOutputStreamTest {
    @ParameterizedTest
    @CsvSource({"0, 40000", "10, 10", "40000, 40000", "100001, 40000", "262144, 262144", "1500000, 1500000"})
    void bytesThatDoNotCompressReadBackWhateverSizeWasExpected(int size, long expected, @TempDir Path directory)
            throws IOException {
        Random random = new Random(size);
        byte[] content = new byte[size];
        random.nextBytes(content);
        Path file = directory.resolve("batch.gz");
        try (OutputStream out = LibdeflateOutputStream.gzip(Files.newOutputStream(file), expected)) {
            for (int at = 0; at < size; ) {
                int length = Math.min(size - at, random.nextInt(300_000));
                out.write(content, at, length);
                at += length;
            }
        }
        try (InputStream in = ArchiveFiles.open(file)) {
            assertArrayEquals(content, in.readAllBytes());
        }
    }
}
