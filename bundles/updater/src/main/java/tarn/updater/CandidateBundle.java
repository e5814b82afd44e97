package tarn.updater;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Constants;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * A staged jar whose checksums and symbolic name have been verified.
 *
 * @param classes the names of its classes, excluding those in nested jars
 */
record CandidateBundle(StagedFile jar, String name, List<String> classes) implements AutoCloseable {
    /** The name is used as a file name, so it is limited to the characters that OSGi allows. */
    private static final Pattern SYMBOLIC_NAME = Pattern.compile("[\\w-][\\w.-]{0,199}");

    private static final String CLASS_SUFFIX = ".class";

    /** Takes ownership of the file, and deletes it if it is not a valid bundle. */
    static CandidateBundle read(StagedFile file) throws IOException {
        try (JarFile jar = new JarFile(file.path().toFile())) {
            List<String> classes = new ArrayList<>();
            for (JarEntry entry : Collections.list(jar.entries())) {
                verifyChecksum(jar, entry);
                String path = entry.getName();
                // A path with a hyphen is not a loadable class: package-info, module-info, or under META-INF.
                if (path.endsWith(CLASS_SUFFIX) && !path.contains("-")) {
                    classes.add(path.substring(0, path.length() - CLASS_SUFFIX.length())
                            .replace('/', '.'));
                }
            }
            return new CandidateBundle(file, symbolicName(jar.getManifest()), classes);
        } catch (IOException | SecurityException e) {
            file.close();
            throw new TarnException(
                    ErrorCode.UPDATE_REFUSED,
                    "The file is not a readable bundle jar: " + e.getMessage()
                            + ". Nothing was changed. Build or copy it again.",
                    e);
        }
    }

    static boolean isValidSymbolicName(String text) {
        return SYMBOLIC_NAME.matcher(text).matches();
    }

    CandidateBundle withJar(StagedFile copy) {
        return new CandidateBundle(copy, name, classes);
    }

    private static void verifyChecksum(JarFile jar, JarEntry entry) throws IOException {
        CRC32 sum = new CRC32();
        try (InputStream content = new CheckedInputStream(jar.getInputStream(entry), sum)) {
            content.transferTo(OutputStream.nullOutputStream());
        }
        if (sum.getValue() != entry.getCrc()) {
            throw new ZipException(entry.getName() + " is damaged");
        }
    }

    private static String symbolicName(@Nullable Manifest manifest) throws ZipException {
        Attributes headers = manifest == null ? new Attributes() : manifest.getMainAttributes();
        String header = headers.getValue(Constants.BUNDLE_SYMBOLICNAME);
        String name = header == null ? "" : header.split(";", 2)[0].strip();
        if (!isValidSymbolicName(name)) {
            throw new ZipException("its manifest has no valid " + Constants.BUNDLE_SYMBOLICNAME);
        }
        return name;
    }

    @Override
    public void close() throws IOException {
        jar.close();
    }
}
