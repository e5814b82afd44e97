package tarn.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import org.jline.reader.impl.history.DefaultHistory;
import tarn.kit.security.SecretGuard;

/** A history that forgets passwords. */
final class MaskedHistory extends DefaultHistory {
    static final String FILE_NAME = "console.history";

    /** Whether the history can be kept in this file, which is created so that only its owner may read it. */
    static boolean createIfWritable(Path file) {
        try {
            if (!Files.exists(file)) {
                Files.createFile(
                        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            }
            return Files.isWritable(file);
        } catch (IOException anotherUsersHome) {
            return false;
        }
    }

    @Override
    public void add(Instant time, String line) {
        super.add(time, SecretGuard.mask(line));
    }
}
