package tarn.intake.rejection;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Map;
import tarn.api.decode.SourceText;
import tarn.api.load.BufferedBody;
import tarn.api.load.IngestRequest;
import tarn.api.node.Home;
import tarn.intake.body.BodyBuffer;
import tarn.intake.body.IntakeMemory;
import tarn.kit.io.ContentHash;

/** The content of one file of rejected rows and of its reasons, until it is saved. */
final class RejectedRowFile implements Closeable {
    private final String preamble;
    private final Map<String, String> foundOptions;
    private final BodyBuffer rows;
    private final Writer text;
    private final BodyBuffer reasons;

    /**
     * @param preamble what must precede the rows, such as a header line
     * @param foundOptions what the decoder detects, which may grow until the body is read
     */
    RejectedRowFile(String preamble, Map<String, String> foundOptions, IntakeMemory budget, Home home) {
        this.preamble = preamble;
        this.foundOptions = foundOptions;
        this.rows = new BodyBuffer(budget, home);
        this.text = new OutputStreamWriter(rows, UTF_8);
        this.reasons = new BodyBuffer(budget, home);
    }

    Map<String, String> foundOptions() {
        return foundOptions;
    }

    void add(String reason, SourceText row) throws IOException {
        row.writeTo(text);
        reasons.write(ErrorDirectory.line(reason));
    }

    /**
     * Writes the file and returns its path.
     *
     * @param small whether the rows came in a request that shares its files with others
     * @param index of this file among those of its body
     */
    Path saveTo(ErrorDirectory errors, ErrorFileName name, Map<String, String> options, boolean small, int index)
            throws IOException {
        text.flush();
        boolean shared = small || name.hash().equals(IngestRequest.NONE);
        String hash = !shared && index > 0 ? ContentHash.of(name.hash() + preamble) : name.hash();
        try (BufferedBody rowBody = rows.toBody();
                BufferedBody reasonBody = reasons.toBody();
                InputStream rowBytes = rowBody.open();
                InputStream reasonBytes = reasonBody.open()) {
            return shared
                    ? errors.addSharedRows(name.with(hash, options), preamble, rowBytes, reasonBytes)
                    : errors.addRows(name.with(hash, options), preamble, rowBytes, reasonBytes);
        }
    }

    @Override
    public void close() {
        rows.close();
        reasons.close();
    }
}
