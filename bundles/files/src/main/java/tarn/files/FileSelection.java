package tarn.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tarn.api.node.Home;

/**
 * The files that a path names: one, or those of a directory that match its {@code *}.
 *
 * @param fromWildcard whether the path had a wildcard, so that the target must be a directory
 */
record FileSelection(List<Path> files, boolean fromWildcard) {
    /** Selects at least one file. Every path is checked first, so a forbidden one fails before any work. */
    static FileSelection of(String path, Home home) throws IOException {
        if (!hasWildcard(path)) {
            Path file = home.confine(path);
            if (!Files.isRegularFile(file)) {
                throw FileErrors.withMessage(
                        Files.isDirectory(file)
                                ? file + " is a directory. To name its files, end the path with /*."
                                : "There is no file " + file + ". 'get files' lists a directory.");
            }
            return new FileSelection(List.of(file), false);
        }
        List<Path> files = listMatching(path, home, Files::isRegularFile);
        if (files.isEmpty()) {
            throw FileErrors.withMessage("No file matches " + path + ". 'get files' lists a directory.");
        }
        files.forEach(file -> home.confine(file.toString()));
        return new FileSelection(files, true);
    }

    static boolean hasWildcard(String path) {
        return path.contains("*");
    }

    /**
     * Lists the entries of the given kind that match the path, sorted. As in a shell, {@code *} skips hidden names,
     * which include the temporary files of unfinished copies.
     */
    static List<Path> listMatching(String path, Home home, Predicate<Path> kind) throws IOException {
        int slash = path.lastIndexOf('/');
        String parent = path.substring(0, slash + 1);
        String pattern = path.substring(slash + 1);
        if (hasWildcard(parent)) {
            throw FileErrors.withMessage(path + " has a * in a directory name. Use * only in the last part of a path.");
        }
        Path directory = home.confine(parent);
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(entry -> matches(pattern, nameOf(entry)))
                    .filter(kind)
                    .sorted()
                    .toList();
        }
    }

    static String nameOf(Path file) {
        return String.valueOf(file.getFileName());
    }

    /** Matches each literal between stars at its first occurrence. A regular expression could backtrack for hours. */
    static boolean matches(String pattern, String name) {
        String[] literals = pattern.split("\\*", -1);
        if (!name.startsWith(literals[0]) || (name.startsWith(".") && literals[0].isEmpty())) {
            return false;
        }
        int at = literals[0].length();
        for (int i = 1; i < literals.length - 1; i++) {
            int found = name.indexOf(literals[i], at);
            if (found < 0) {
                return false;
            }
            at = found + literals[i].length();
        }
        return name.substring(at).endsWith(literals[literals.length - 1]);
    }
}
