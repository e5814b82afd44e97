package tarn.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import tarn.api.node.Home;

/** Where files go: into a directory under their own names, or to one path. */
record Target(Path path, boolean isDirectory, Home home) {
    /** A path that ends in {@code /} or {@code /*} is a directory, and is created. */
    static Target of(String text, boolean many, Home home) throws IOException {
        String plain = text.endsWith("/*") ? text.substring(0, text.length() - 1) : text;
        if (Selection.hasWildcard(plain)) {
            throw Failures.file("The target " + text + " cannot hold a *. Name a file or a directory.");
        }
        Path path = home.confine(plain);
        if (Files.isDirectory(path)) {
            return new Target(path, true, home);
        }
        if (plain.endsWith("/") && !Files.exists(path)) {
            return new Target(Files.createDirectories(path), true, home);
        }
        if (many || plain.endsWith("/")) {
            throw Failures.file(path + " is not a directory. To have a new one created, end its name with /.");
        }
        if (!Files.isDirectory(path.resolveSibling(""))) {
            throw Failures.file("There is no directory " + path.getParent()
                    + ". To have it created, give it as the target, ending in /.");
        }
        return new Target(path, false, home);
    }

    Path fileFor(String name) {
        if (name.isEmpty() || name.contains("/") || name.equals(".") || name.equals("..")) {
            throw Failures.file("'" + name + "' is not a file name.");
        }
        Path file = isDirectory ? home.confine(path + "/" + name) : path;
        if (Files.isDirectory(file)) {
            throw Failures.file(file + " is a directory, and a file cannot replace it. Choose another name.");
        }
        return file;
    }
}
