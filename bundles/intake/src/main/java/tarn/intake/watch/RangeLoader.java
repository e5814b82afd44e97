package tarn.intake.watch;

import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.ErrorLog;
import tarn.intake.json.Syntax;
import tarn.intake.refusal.ErrorDirectory;
import tarn.kit.DurableFiles;

/**
 * Loads a claim's open range, or keeps it in the error directory.
 *
 * <p>A writer that closes its file and opens it again to append cannot be told from one that has finished, so a range
 * may end in the middle of a row. It is then kept as {@code <name>.err_cut.json}. When bytes that make no sense alone
 * arrive under the same name, they are read as its continuation.
 */
final class RangeLoader {
    private static final int GZIP_BUFFER = 64 << 10;

    private final FileLoader loader;
    private final ErrorDirectory errors;
    private final ErrorLog errorLog;

    /** Bytes that can be read again. */
    @FunctionalInterface
    private interface Source {
        InputStream open() throws IOException;
    }

    RangeLoader(FileLoader loader, ErrorDirectory errors, ErrorLog errorLog) {
        this.loader = loader;
        this.errors = errors;
        this.errorLog = errorLog;
    }

    /** Returns once the range is dealt with. A failure that will pass is thrown, and the range stays open. */
    void load(Claim claim) throws IOException {
        DataFileName name = DataFileName.of(claim.file()).orElseThrow();
        TarnException alone = attempt(name, claim::range, claim.taken());
        if (alone == null) {
            return;
        }
        Path head = errors.path(name.stem(), "cut", name.extension());
        if (Files.exists(head)) {
            Source joined = () -> new SequenceInputStream(Files.newInputStream(head), claim.range());
            TarnException together = attempt(name, joined, claim.taken());
            if (together == null) {
                Files.delete(head);
                Files.deleteIfExists(ErrorDirectory.reasonOf(head));
                return;
            }
            if (cutShort(together)) {
                keep(name, joined, head, together);
                return;
            }
            if (cutShort(alone)) {
                Path retired = errors.unused(name.stem(), alone.code(), name.extension());
                DurableFiles.move(head, retired);
                if (Files.exists(ErrorDirectory.reasonOf(head))) {
                    DurableFiles.move(ErrorDirectory.reasonOf(head), ErrorDirectory.reasonOf(retired));
                }
            }
        }
        keep(
                name,
                claim::range,
                cutShort(alone) ? head : errors.unused(name.stem(), alone.code(), name.extension()),
                alone);
    }

    /** Null if the bytes were loaded, and otherwise why they never will be. */
    private @Nullable TarnException attempt(DataFileName name, Source source, FileLoader.Taken taken)
            throws IOException {
        try (InputStream bytes = source.open();
                InputStream content = name.gzip() ? new GZIPInputStream(new Unending(bytes), GZIP_BUFFER) : bytes) {
            loader.load(name.delivery(), content, name.sql(), taken);
            return null;
        } catch (ZipException | EOFException broken) {
            return new TarnException(
                    ErrorCode.BAD_DATA,
                    "The file is not complete gzip data (" + broken.getMessage() + "). Compress it again.",
                    broken);
        } catch (TarnException failure) {
            if (failure.code().passing() || Thread.currentThread().isInterrupted() || !loader.running()) {
                throw failure;
            }
            return failure;
        }
    }

    private void keep(DataFileName name, Source source, Path target, TarnException why) throws IOException {
        DurableFiles.Content content = out -> {
            try (InputStream bytes = source.open()) {
                bytes.transferTo(out);
            }
        };
        errors.addFile(target, content, name.dbms(), name.table(), why.getMessage());
        errorLog.add(
                "The watched file " + name.stem() + name.extension() + " is now " + target + ". " + why.getMessage());
    }

    private static boolean cutShort(TarnException failure) {
        return failure.getCause() instanceof EOFException || Syntax.endsEarly(failure);
    }

    /** Makes gzip read on for a further member, which it does only if the stream says that something is available. */
    private static final class Unending extends FilterInputStream {
        Unending(InputStream in) {
            super(in);
        }

        @Override
        public int available() {
            return 1;
        }
    }
}
