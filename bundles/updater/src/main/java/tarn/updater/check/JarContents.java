package tarn.updater.check;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;

/**
 * The names of the files in a bundle's jar and in its nested jars.
 *
 * @param classes named with slashes
 * @param resources every other file
 */
record JarContents(Set<String> classes, Set<String> resources) {
    static final String CLASS_SUFFIX = ".class";

    /** Visits one file. It need not read the content, and must not close it. */
    @FunctionalInterface
    interface JarEntryVisitor {
        void visit(String name, InputStream content) throws IOException;
    }

    /** Visits one parsed class. */
    @FunctionalInterface
    interface JarClassVisitor {
        void visit(String name, ParsedClassFile file) throws IOException;
    }

    static JarContents of(Path jar) throws IOException {
        JarContents contents = new JarContents(new HashSet<>(), new HashSet<>());
        walk(jar, (name, content) -> {
            if (name.endsWith(CLASS_SUFFIX)) {
                contents.classes.add(className(name));
            } else {
                contents.resources.add(name);
            }
        });
        return contents;
    }

    /** Reads one class at a time, since a bundle may hold ten thousand. */
    static void walkClasses(Path jar, JarClassVisitor visitor) throws IOException {
        walk(jar, (name, content) -> {
            if (name.endsWith(CLASS_SUFFIX) && !name.startsWith("META-INF/")) {
                visitor.visit(className(name), parse(name, content));
            }
        });
    }

    static void walk(Path jar, JarEntryVisitor visitor) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                try (InputStream content = zip.getInputStream(entry)) {
                    if (entry.getName().endsWith(".jar")) {
                        visitor.visit(entry.getName(), new ByteArrayInputStream(new byte[0]));
                        walkNestedJar(content, visitor);
                    } else if (!entry.isDirectory()) {
                        visitor.visit(entry.getName(), content);
                    }
                }
            }
        }
    }

    private static void walkNestedJar(InputStream jar, JarEntryVisitor visitor) throws IOException {
        try (ZipInputStream inner = new ZipInputStream(jar)) {
            for (ZipEntry entry = inner.getNextEntry(); entry != null; entry = inner.getNextEntry()) {
                if (!entry.isDirectory()) {
                    visitor.visit(entry.getName(), inner);
                }
            }
        }
    }

    private static ParsedClassFile parse(String name, InputStream content) throws IOException {
        try {
            return ParsedClassFile.read(content);
        } catch (IOException | RuntimeException malformed) {
            throw (IOException) new ZipException("its file " + name + " is damaged").initCause(malformed);
        }
    }

    private static String className(String file) {
        return file.substring(0, file.length() - CLASS_SUFFIX.length());
    }
}
