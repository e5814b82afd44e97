package tarn.influx.decode;

import java.io.IOException;
import java.io.Reader;
import java.util.List;
import java.util.Set;
import org.osgi.service.component.annotations.Component;
import tarn.api.decode.DecoderInput;
import tarn.api.decode.InputFormat;
import tarn.api.decode.RowDecoder;
import tarn.api.decode.RowSink;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** InfluxDB's line protocol. A measurement is a table, tags and fields are its columns, and time is its timestamp. */
@Component(service = RowDecoder.class)
public final class LineProtocolDecoder implements RowDecoder {
    public static final String NAME = "line";

    /** The option that names a {@link TimePrecision}. The default is {@code auto}. */
    public static final String PRECISION = "precision";

    /** The option that, if false, makes one bad line refuse the whole body. */
    public static final String ACCEPT_PARTIAL = "accept_partial";

    private static final InputFormat FORMAT =
            new InputFormat(NAME, List.of("lp"), List.of(), Set.of(PRECISION, ACCEPT_PARTIAL));

    /** Reads an option that is {@code true} or {@code false}. */
    public static boolean parseFlag(String option, String value) {
        if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
            throw new TarnException(ErrorCode.BAD_OPTION, option + " must be true or false, not '" + value + "'.");
        }
        return Boolean.parseBoolean(value);
    }

    @Override
    public InputFormat format() {
        return FORMAT;
    }

    @Override
    public void decode(DecoderInput input, RowSink sink) throws IOException {
        try (Reader text = input.openText()) {
            new LineProtocolPass(input, text, sink).run();
        }
    }
}
