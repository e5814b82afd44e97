package tarn.intake.watch;

import java.util.Optional;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.ErrorLog;
import tarn.intake.decode.Decoders;
import tarn.intake.rejection.ErrorDirectory;

/** Finds what reads a name of the watch directory. */
record WatchedFiles(Decoders decoders, WatchedFileLoader loader, ErrorDirectory errors, ErrorLog errorLog) {
    Optional<WatchedFile> find(String name) {
        return DataFileName.parse(name, decoders).map(parsed -> new WatchedFile(parsed, loader, errors, errorLog));
    }

    /** For a file that was taken earlier. Its decoder may have been stopped since. */
    WatchedFile require(String name) {
        return find(name)
                .orElseThrow(() -> new TarnException(
                        ErrorCode.NOT_AVAILABLE, "No bundle reads its format at present. Start the format's bundle."));
    }
}
