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
import tarn.intake.json.JsonParserConfig;
import tarn.intake.rejection.ErrorDirectory;
import tarn.intake.watch.WatchedFileLoader.ClaimedContentId;
import tarn.kit.io.DurableFiles;

/**
 * Loads a claimed file's open range, or saves it in the error directory.
 *
 * <p>A writer that closes its file and reopens it to append looks like one that has finished, so a range may end in the
 * middle of a row. Such a range is saved as {@code <name>.err_cut.json}. If later bytes under the same name do not load
 * by themselves, they are tried as its continuation.
 */
final class FileRangeLoader {
    private static final int GZIP_BUFFER = 64 << 10;

    private final WatchedFileLoader loader;
    private final ErrorDirectory errors;
    private final ErrorLog errorLog;

    /** Bytes that can be opened more than once. */
    @FunctionalInterface
    private interface ReopenableInput {
        InputStream open() throws IOException;
    }

    FileRangeLoader(WatchedFileLoader loader, ErrorDirectory errors, ErrorLog errorLog) {
        this.loader = loader;
        this.errors = errors;
        this.errorLog = errorLog;
    }

    /** Returns once the range is loaded or saved. A transient failure is thrown, and the range stays open. */
    void load(ClaimedFile claim) throws IOException {
        DataFileName name = DataFileName.parse(claim.file()).orElseThrow();
        TarnException rangeFailure = tryLoad(name, claim::readRange, claim.contentId());
        if (rangeFailure == null) {
            return;
        }
        Path truncatedFile = errors.path(name.stem(), "cut", name.extension());
        if (Files.exists(truncatedFile)) {
            ReopenableInput joined =
                    () -> new SequenceInputStream(Files.newInputStream(truncatedFile), claim.readRange());
            TarnException joinedFailure = tryLoad(name, joined, claim.contentId());
            if (joinedFailure == null) {
                Files.delete(truncatedFile);
                Files.deleteIfExists(ErrorDirectory.reasonFileOf(truncatedFile));
                return;
            }
            if (isTruncated(joinedFailure)) {
                saveToErrorDirectory(name, joined, truncatedFile, joinedFailure);
                return;
            }
            if (isTruncated(rangeFailure)) {
                Path renamed = errors.unusedPath(name.stem(), rangeFailure.code(), name.extension());
                DurableFiles.move(truncatedFile, renamed);
                if (Files.exists(ErrorDirectory.reasonFileOf(truncatedFile))) {
                    DurableFiles.move(ErrorDirectory.reasonFileOf(truncatedFile), ErrorDirectory.reasonFileOf(renamed));
                }
            }
        }
        saveToErrorDirectory(
                name,
                claim::readRange,
                isTruncated(rangeFailure)
                        ? truncatedFile
                        : errors.unusedPath(name.stem(), rangeFailure.code(), name.extension()),
                rangeFailure);
    }

    /** Returns null if the bytes were loaded, and otherwise the permanent failure. */
    private @Nullable TarnException tryLoad(DataFileName name, ReopenableInput source, ClaimedContentId contentId)
            throws IOException {
        try (InputStream bytes = source.open();
                InputStream content = name.isGzip()
                        ? new GZIPInputStream(new AlwaysAvailableInputStream(bytes), GZIP_BUFFER)
                        : bytes) {
            loader.load(name.toRequest(), content, name.isSql(), contentId);
            return null;
        } catch (ZipException | EOFException broken) {
            return new TarnException(
                    ErrorCode.BAD_DATA,
                    "The file is not complete gzip data (" + broken.getMessage() + "). Compress it again.",
                    broken);
        } catch (TarnException failure) {
            if (failure.code().passing() || Thread.currentThread().isInterrupted() || !loader.isAcceptingRows()) {
                throw failure;
            }
            return failure;
        }
    }

    private void saveToErrorDirectory(DataFileName name, ReopenableInput source, Path target, TarnException cause)
            throws IOException {
        DurableFiles.FileContent content = out -> {
            try (InputStream bytes = source.open()) {
                bytes.transferTo(out);
            }
        };
        errors.addFile(target, content, name.dbms(), name.table(), cause.getMessage());
        errorLog.add(
                "The watched file " + name.stem() + name.extension() + " is now " + target + ". " + cause.getMessage());
    }

    private static boolean isTruncated(TarnException failure) {
        return failure.getCause() instanceof EOFException || JsonParserConfig.isTruncatedJson(failure);
    }

    /**
     * GZIPInputStream reads a further gzip member only if {@code available()} is positive, so this always says it is.
     */
    private static final class AlwaysAvailableInputStream extends FilterInputStream {
        AlwaysAvailableInputStream(InputStream in) {
            super(in);
        }

        @Override
        public int available() {
            return 1;
        }
    }
}
