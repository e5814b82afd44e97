package tarn.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import tarn.api.node.Home;

/** The target of a file command: a directory, in which files keep their names, or a single path. */
record FileTarget(Path path, boolean isDirectory, Home home) {
    /** A path that ends in {@code /} or {@code /*} is a directory, and is created. */
    static FileTarget of(String text, boolean requireDirectory, Home home) throws IOException {
        String withoutStar = text.endsWith("/*") ? text.substring(0, text.length() - 1) : text;
        if (FileSelection.hasWildcard(withoutStar)) {
            throw FileErrors.withMessage("The target " + text + " cannot hold a *. Name a file or a directory.");
        }
        Path path = home.confine(withoutStar);
        if (Files.isDirectory(path)) {
            return new FileTarget(path, true, home);
        }
        if (withoutStar.endsWith("/") && !Files.exists(path)) {
            return new FileTarget(Files.createDirectories(path), true, home);
        }
        if (requireDirectory || withoutStar.endsWith("/")) {
            throw FileErrors.withMessage(path + " is not a directory. To have a new one created, end its name with /.");
        }
        if (!Files.isDirectory(path.resolveSibling(""))) {
            throw FileErrors.withMessage("There is no directory " + path.getParent()
                    + ". To have it created, give it as the target, ending in /.");
        }
        return new FileTarget(path, false, home);
    }

    Path fileFor(String name) {
        if (name.isEmpty() || name.contains("/") || name.equals(".") || name.equals("..")) {
            throw FileErrors.withMessage("'" + name + "' is not a file name.");
        }
        Path file = isDirectory ? home.confine(path + "/" + name) : path;
        if (Files.isDirectory(file)) {
            throw FileErrors.withMessage(file + " is a directory, and a file cannot replace it. Choose another name.");
        }
        return file;
    }
}
