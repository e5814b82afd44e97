package tarn.intake.decode;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import tarn.api.decode.DecoderInput;
import tarn.api.decode.InputFormat;
import tarn.api.decode.InputOptions;
import tarn.api.decode.RowDecoder;
import tarn.api.decode.RowSink;

/**
 * JSON: objects, arrays of them, or both, one after another. As part of the intake it knows the intake's own input and
 * sink, which let it read pieces of a large body in parallel and pass long texts on without a copy.
 */
final class JsonDecoder implements RowDecoder {
    private static final InputFormat FORMAT = new InputFormat(
            InputOptions.JSON.format(), List.of("json", "jsonl", "ndjson"), List.of("application/json"), Set.of());

    private final ParserThreads parserThreads;

    JsonDecoder(ParserThreads parserThreads) {
        this.parserThreads = parserThreads;
    }

    @Override
    public InputFormat format() {
        return FORMAT;
    }

    @Override
    public void decode(DecoderInput input, RowSink sink) throws IOException {
        BodyInput body = (BodyInput) input;
        ParallelJsonReader.read(body.body(), body.parserConfig(), (TableSink.SinkTable) sink.table(), parserThreads);
    }
}
