package tarn.intake.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.regex.Pattern;
import tarn.api.error.TarnException;
import tarn.api.load.RowMapping;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.intake.rejection.SafeFileNames;
import tarn.kit.io.ContentHash;
import tarn.kit.io.DurableFiles;

/** The blobs directory. A file is named by the hash of its content, so storing it twice changes nothing. */
public final class BlobDirectory {
    private static final Pattern BASE64_WRAPPING = Pattern.compile("^data:[^,]{0,200};base64,|\\s");

    private final Home home;
    private final boolean writes;

    public BlobDirectory(Home home) {
        this(home, true);
    }

    private BlobDirectory(Home home, boolean writes) {
        this.home = home;
        this.writes = writes;
    }

    /** For a dry run: it gives the same names, and writes no file. */
    public BlobDirectory withoutWriting() {
        return new BlobDirectory(home, false);
    }

    /**
     * Stores a column's value and returns the file's name.
     *
     * @throws IllegalArgumentException if it should be base64 and is not
     */
    String store(String value, RowMapping.AsBlob form) {
        byte[] content = form.base64()
                ? Base64.getDecoder().decode(BASE64_WRAPPING.matcher(value).replaceAll(""))
                : value.getBytes(UTF_8);
        MessageDigest digest = form.md5() ? md5() : ContentHash.newDigest();
        digest.update(content);
        Path file = path(digest, form.extension());
        try {
            if (writes && Files.notExists(file)) {
                DurableFiles.write(file, out -> out.write(content));
            }
        } catch (IOException failure) {
            throw TarnException.of("write " + file, failure);
        }
        return String.valueOf(file.getFileName());
    }

    /** The path that a file's content has in the blobs directory. */
    public Path pathFor(Path source, String extension) throws IOException {
        MessageDigest digest = ContentHash.newDigest();
        try (InputStream content = new DigestInputStream(Files.newInputStream(source), digest)) {
            content.transferTo(OutputStream.nullOutputStream());
        }
        return path(digest, extension);
    }

    private Path path(MessageDigest digest, String extension) {
        return home.directory(WorkDirectory.BLOBS)
                .resolve(ContentHash.finish(digest)
                        + (extension.isEmpty() ? "" : "." + SafeFileNames.sanitise(extension)));
    }

    private static MessageDigest md5() {
        try {
            return MessageDigest.getInstance("MD5");
        } catch (NoSuchAlgorithmException missing) {
            throw TarnException.of("hash a blob with MD5", missing);
        }
    }
}
