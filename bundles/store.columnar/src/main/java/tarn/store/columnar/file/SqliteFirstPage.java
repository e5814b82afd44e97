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
 * Replaces the first page of a file, where SQLite keeps the header and the location of each table. That page is nearly
 * the same in every file of this format. Where it differs, the rows fail their checksums.
 */
public final class SqliteFirstPage {
    private static final int PAGE_SIZE_OFFSET = 16;
    private static final int PAGE_COUNT_OFFSET = 28;

    private SqliteFirstPage() {}

    /** Overwrites {@code target}, a new and closed file, with a copy of {@code damaged}, except for the first page. */
    public static void copyWithNewFirstPage(Path damaged, Path target) {
        try {
            ByteBuffer page = ByteBuffer.wrap(Files.readAllBytes(target));
            int size = Short.toUnsignedInt(page.getShort(PAGE_SIZE_OFFSET));
            page.putInt(PAGE_COUNT_OFFSET, (int) (Files.size(damaged) / size)).limit(size);
            Files.copy(damaged, target, StandardCopyOption.REPLACE_EXISTING);
            try (FileChannel copy = FileChannel.open(target, StandardOpenOption.WRITE)) {
                copy.write(page, 0);
            }
            if (Files.exists(walFile(damaged))) {
                Files.copy(walFile(damaged), walFile(target), StandardCopyOption.REPLACE_EXISTING);
            }
        } catch (IOException failure) {
            throw TarnException.of("copy " + damaged, failure);
        }
    }

    private static Path walFile(Path file) {
        return file.resolveSibling(file.getFileName() + "-wal");
    }
}
