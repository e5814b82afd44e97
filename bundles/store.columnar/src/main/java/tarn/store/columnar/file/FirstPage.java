package tarn.store.columnar.file;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import tarn.api.error.TarnException;

/**
 * Replaces the page on which SQLite keeps a file's header and says where its tables begin. Every file of this format has
 * nearly the same one, and where the guess is wrong the rows fail their checksums.
 */
public final class FirstPage {
    private static final int PAGE_SIZE_AT = 16;
    private static final int PAGE_COUNT_AT = 28;

    private FirstPage() {}

    /** Turns a new, closed file into a copy of a damaged one that keeps the new first page. */
    public static void graft(Path damaged, Path fresh) {
        try {
            ByteBuffer page = ByteBuffer.wrap(Files.readAllBytes(fresh));
            int size = Short.toUnsignedInt(page.getShort(PAGE_SIZE_AT));
            page.putInt(PAGE_COUNT_AT, (int) (Files.size(damaged) / size)).limit(size);
            Files.copy(damaged, fresh, StandardCopyOption.REPLACE_EXISTING);
            try (FileChannel copy = FileChannel.open(fresh, StandardOpenOption.WRITE)) {
                copy.write(page, 0);
            }
            if (Files.exists(log(damaged))) {
                Files.copy(log(damaged), log(fresh), StandardCopyOption.REPLACE_EXISTING);
            }
        } catch (IOException failure) {
            throw TarnException.of("copy " + damaged, failure);
        }
    }

    private static Path log(Path file) {
        return file.resolveSibling(file.getFileName() + "-wal");
    }
}
