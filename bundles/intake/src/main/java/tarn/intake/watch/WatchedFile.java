package tarn.intake.watch;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Map;
import tarn.api.decode.RowSink;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.ErrorLog;
import tarn.intake.append.WatchedLines;
import tarn.intake.body.ReopenableInput;
import tarn.intake.rejection.ErrorDirectory;

/** Reads text as a watched name says, or keeps it in the error directory under that name. */
record WatchedFile(DataFileName fileName, WatchedFileLoader loader, ErrorDirectory errors, ErrorLog errorLog)
        implements WatchedLines {

    @Override
    public String name() {
        return fileName.text();
    }

    @Override
    public Charset charset() {
        return loader.charsetOf(fileName.toRequest(Map.of()));
    }

    @Override
    public boolean continues(ReopenableInput piece, String preamble) throws IOException {
        try (InputStream content = piece.open()) {
            return loader.continues(fileName.toRequest(Map.of()), content, preamble);
        }
    }

    @Override
    public void decode(ReopenableInput text, Map<String, String> options, RowSink sink) throws IOException {
        try (InputStream content = text.open()) {
            loader.decode(fileName.toRequest(options), content, sink);
        }
    }

    @Override
    public long countBadRows(ReopenableInput text, Map<String, String> options) throws IOException {
        try (InputStream content = text.open()) {
            return loader.countBadRows(fileName.toRequest(options), content);
        }
    }

    @Override
    public Map<String, String> load(ReopenableInput text, Map<String, String> options, String id) throws IOException {
        try (InputStream content = text.open()) {
            return loader.load(fileName.toRequest(options), content, id, false);
        }
    }

    /** A decoder that is being updated is not available for a moment. */
    @Override
    public void requirePermanent(TarnException failure) {
        if (failure.code().passing()
                || failure.code() == ErrorCode.NOT_AVAILABLE
                || Thread.currentThread().isInterrupted()
                || !loader.isAcceptingRows()) {
            throw failure;
        }
    }

    /** Compressed text is not kept here but as it came, by the caller that gets the failure. */
    @Override
    public void saveRejected(ReopenableInput text, Map<String, String> options, TarnException cause)
            throws IOException {
        if (fileName.isGzip()) {
            throw cause;
        }
        saveAs(errors.unusedPath(fileName.stemWith(options), cause.code(), fileName.extension()), text, cause);
    }

    void saveAs(Path target, ReopenableInput bytes, TarnException cause) throws IOException {
        errors.addFile(target, bytes::writeTo, fileName.dbms(), fileName.table(), cause.getMessage());
        errorLog.add("The watched file " + fileName.stem() + fileName.extension() + " is now " + target + ". "
                + cause.getMessage());
    }
}
