package tarn.intake;

import java.io.IOException;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import tarn.api.decode.InputFormat;
import tarn.api.decode.InputOptions;
import tarn.api.decode.RowSink;
import tarn.api.decode.SourceText;
import tarn.api.decode.TableWriter;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.columns.time.TimeOptions;
import tarn.intake.body.ByteArrayBody;
import tarn.intake.decode.BodyDecoder;
import tarn.intake.decode.Decoders;
import tarn.intake.text.BodyText;

/** Checks a policy's or a topic's options before any body has come, by having their decoder read an empty one. */
final class InputOptionChecker {
    private final Decoders decoders;
    private final BodyParser parser;

    InputOptionChecker(Decoders decoders, BodyParser parser) {
        this.decoders = decoders;
        this.parser = parser;
    }

    /** See {@link tarn.api.load.RowIntake#checkInput}. */
    void check(InputOptions input) {
        input.find(InputOptions.ENCODING).ifPresent(BodyText::charsetNamed);
        TimeOptions.of(input, ZoneOffset.UTC);
        if (!input.format().isEmpty()) {
            decodeNothing(decoders.forInput(input));
            return;
        }
        for (InputFormat format : decoders.formats()) {
            Map<String, String> ofFormat = new HashMap<>(input.values());
            ofFormat.keySet().retainAll(format.options());
            decodeNothing(decoders.forInput(new InputOptions(format.name(), ofFormat)));
        }
    }

    private void decodeNothing(BodyDecoder decoder) {
        try {
            if (!decoder.isJson()) {
                decoder.decode(new ByteArrayBody(new byte[0]), parser.defaultConfig(), new NoRowsSink());
            }
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.BAD_DATA) {
                throw failure;
            }
        } catch (IOException failure) {
            throw TarnException.of("check the options", failure);
        }
    }

    /** Stops a decoder that has accepted its options. */
    private static final class NoRowsSink implements RowSink {
        @Override
        public TableWriter table() {
            throw noRows();
        }

        @Override
        public TableWriter table(String name) {
            throw noRows();
        }

        @Override
        public void setPreamble(SourceText preamble) {
            throw noRows();
        }

        @Override
        public void rejectLine(long line, String reason, SourceText source) {
            throw noRows();
        }

        @Override
        public void carryOver(String option, String value) {
            throw noRows();
        }

        private static TarnException noRows() {
            return new TarnException(ErrorCode.BAD_DATA, "The data holds no rows.");
        }
    }
}
