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
import tarn.intake.blob.BlobMarkers;
import tarn.intake.rejection.SafeFileNames;
import tarn.kit.io.ContentHash;
import tarn.kit.io.DurableFiles;

/** The blobs directory. A file is named by the hash of its content, so storing it twice changes nothing. */
public final class BlobDirectory {
    private static final Pattern BASE64_WRAPPING = Pattern.compile("^data:[^,]{0,200};base64,|\\s");

    private final Home home;
    private final BlobMarkers markers;
    private final BlobUse use;

    /** What becomes of the blobs that are stored. */
    public enum BlobUse {
        /** They get their names, and no file is written. */
        DRY_RUN,
        /** Rows on this node name them, and they go with those rows. */
        WITH_ROWS,
        /** They stay, since whatever names them is elsewhere. */
        KEPT
    }

    public BlobDirectory(Home home, BlobUse use) {
        this.home = home;
        this.markers = new BlobMarkers(home);
        this.use = use;
    }

    /**
     * Stores a column's value and returns the file's name.
     *
     * @throws IllegalArgumentException if it should be base64 and is not
     */
    String store(String dbms, String value, RowMapping.AsBlob form) {
        byte[] content = form.base64()
                ? Base64.getDecoder().decode(BASE64_WRAPPING.matcher(value).replaceAll(""))
                : value.getBytes(UTF_8);
        MessageDigest digest = form.md5() ? md5() : ContentHash.newDigest();
        digest.update(content);
        Path file = path(digest, form.extension());
        String name = String.valueOf(file.getFileName());
        try {
            if (use == BlobUse.WITH_ROWS) {
                markers.mark(dbms, name);
            } else if (use == BlobUse.KEPT) {
                markers.keep(name);
            }
            if (use != BlobUse.DRY_RUN && Files.notExists(file)) {
                DurableFiles.write(file, out -> out.write(content));
            }
        } catch (IOException failure) {
            throw TarnException.of("write " + file, failure);
        }
        return name;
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
