package tarn.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import org.jline.reader.impl.history.DefaultHistory;
import tarn.kit.security.SecretGuard;

/** The console's command history, with passwords masked. */
final class MaskedHistory extends DefaultHistory {
    static final String FILE_NAME = "console.history";

    /** Creates the file, if missing, readable only by its owner. Returns whether it is writable. */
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
