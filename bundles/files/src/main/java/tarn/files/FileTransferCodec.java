package tarn.files;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import tarn.api.command.Cancellation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Home;
import tarn.kit.io.ContentHash;
import tarn.kit.io.DurableFiles;

/** The wire format of file transfers between nodes: a version, then each file's name, chunks and hash. */
final class FileTransferCodec {
    private static final int VERSION = 1;

    private FileTransferCodec() {}

    static void writeVersion(DataOutputStream out) throws IOException {
        out.writeByte(VERSION);
    }

    static void readVersion(DataInputStream in) throws IOException {
        int version = in.readUnsignedByte();
        if (version != VERSION) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    "The other node sends files in format %d, and this one reads %d. Update the older tarn.files."
                            .formatted(version, VERSION));
        }
    }

    static void send(FileSelection selection, DataOutputStream out, Cancellation cancellation) throws IOException {
        out.writeBoolean(selection.fromWildcard());
        out.writeInt(selection.files().size());
        byte[] chunk = new byte[FileOperations.BUFFER_BYTES];
        for (Path file : selection.files()) {
            MessageDigest digest = ContentHash.newDigest();
            try (InputStream in = open(file)) {
                out.writeUTF(FileSelection.nameOf(file));
                for (int length = in.read(chunk); length > 0; length = in.read(chunk)) {
                    cancellation.check();
                    digest.update(chunk, 0, length);
                    out.writeInt(length);
                    out.write(chunk, 0, length);
                }
            }
            out.writeInt(0);
            out.writeUTF(ContentHash.finish(digest));
        }
        out.flush();
    }

    /** Writes the received files. Each is renamed into place only after its hash has been verified. */
    static void receive(DataInputStream in, String targetPath, Home home) throws IOException {
        boolean fromWildcard = in.readBoolean();
        int count = in.readInt();
        FileTarget target = FileTarget.of(targetPath, fromWildcard, home);
        byte[] chunk = new byte[FileOperations.BUFFER_BYTES];
        for (int i = 0; i < count; i++) {
            Path file = target.fileFor(in.readUTF());
            try {
                DurableFiles.write(file, out -> receiveContent(in, out, chunk, file));
            } catch (IOException failure) {
                throw FileErrors.wrap("receive " + file, failure);
            }
        }
    }

    private static void receiveContent(DataInputStream in, OutputStream out, byte[] chunk, Path file)
            throws IOException {
        MessageDigest digest = ContentHash.newDigest();
        for (int length = in.readInt(); length != 0; length = in.readInt()) {
            if (length < 0 || length > chunk.length) {
                throw corruptFileError(file);
            }
            in.readFully(chunk, 0, length);
            digest.update(chunk, 0, length);
            out.write(chunk, 0, length);
        }
        if (!in.readUTF().equals(ContentHash.finish(digest))) {
            throw corruptFileError(file);
        }
    }

    /** Wraps a failure to open the file, so that it is not reported as a connection failure. */
    private static InputStream open(Path file) {
        try {
            return Files.newInputStream(file);
        } catch (IOException failure) {
            throw FileErrors.wrap("read " + file, failure);
        }
    }

    private static TarnException corruptFileError(Path file) {
        return FileErrors.withMessage(file + " was damaged on the way, and was not kept. Send it again.");
    }
}
