package tarn.intake.watch;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the files that processes hold open for writing, as far as Linux's {@code /proc} shows them. */
final class OpenFileDetector {
    private static final Path PROCESSES = Path.of("/proc");

    private OpenFileDetector() {}

    /**
     * Selects the files that are open for writing. All must be in one directory. Empty if there is no {@code /proc}.
     */
    static Set<Path> findOpenForWriting(Collection<Path> files) {
        Map<Path, Path> byName = new HashMap<>();
        files.forEach(file -> byName.put(file.getFileName(), file));
        Set<Path> openForWriting = new HashSet<>();
        for (Path process : listNumberedEntries(PROCESSES)) {
            for (Path descriptor : listNumberedEntries(process.resolve("fd"))) {
                try {
                    // The directory's path differs in another mount namespace, so the file's name only selects a
                    // candidate.
                    Path file = byName.get(Files.readSymbolicLink(descriptor).getFileName());
                    if (file != null && isOpenForWriting(descriptor) && Files.isSameFile(descriptor, file)) {
                        openForWriting.add(file);
                    }
                } catch (IOException | InvalidPathException closed) {
                    // The descriptor has been closed, or belongs to another user.
                }
            }
        }
        return openForWriting;
    }

    /** A descriptor's link has the owner's write permission exactly if it was opened for writing. */
    private static boolean isOpenForWriting(Path descriptor) throws IOException {
        return Files.getPosixFilePermissions(descriptor, LinkOption.NOFOLLOW_LINKS)
                .contains(PosixFilePermission.OWNER_WRITE);
    }

    private static List<Path> listNumberedEntries(Path directory) {
        List<Path> entries = new ArrayList<>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(directory)) {
            stream.forEach(entries::add);
        } catch (IOException | DirectoryIteratorException inaccessible) {
            // The process has ended, or belongs to another user.
        }
        entries.removeIf(
                entry -> !Character.isDigit(String.valueOf(entry.getFileName()).charAt(0)));
        return entries;
    }
}
