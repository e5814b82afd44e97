package tarn.influx.decode;

import java.io.IOException;
import java.io.Reader;
import java.util.List;
import java.util.Set;
import org.osgi.service.component.annotations.Component;
import tarn.api.decode.DecoderInput;
import tarn.api.decode.InputFormat;
import tarn.api.decode.InputOptions;
import tarn.api.decode.RowDecoder;
import tarn.api.decode.RowSink;
import tarn.kit.load.IngestHeaders;

/** InfluxDB's line protocol. A measurement is a table, tags and fields are its columns, and time is its timestamp. */
@Component(service = RowDecoder.class)
public final class LineProtocolDecoder implements RowDecoder {
    public static final String NAME = "line";

    /** The option that names a {@link TimePrecision}. The default is {@code auto}. */
    public static final String PRECISION = "precision";

    private static final InputFormat FORMAT =
            new InputFormat(NAME, List.of("lp"), List.of(), Set.of(PRECISION, InputOptions.ACCEPT_PARTIAL));

    /** Returns {@code true} or {@code false} in lower case, and refuses any other value. */
    public static String checkFlag(String option, String value) {
        return IngestHeaders.choose(option, value, List.of("true", "false"));
    }

    @Override
    public InputFormat format() {
        return FORMAT;
    }

    @Override
    public void decode(DecoderInput input, RowSink sink) throws IOException {
        input.options()
                .find(InputOptions.ACCEPT_PARTIAL)
                .ifPresent(value -> checkFlag(InputOptions.ACCEPT_PARTIAL, value));
        try (Reader text = input.openText()) {
            new LineProtocolPass(input, text, sink).run();
        }
    }
}
