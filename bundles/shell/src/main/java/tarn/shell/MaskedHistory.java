package tarn.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import org.jline.reader.impl.history.DefaultHistory;
import tarn.kit.Passwords;

/** A history that forgets passwords. */
final class MaskedHistory extends DefaultHistory {
    static final String FILE = "console.history";

    /** Whether the history can be kept in this file, which is created so that only its owner may read it. */
    static boolean prepare(Path file) {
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
        super.add(time, Passwords.mask(line));
    }
}
