package tarn.csv;

import java.io.IOException;
import java.util.List;
import org.osgi.service.component.annotations.Component;
import tarn.api.decode.DecoderInput;
import tarn.api.decode.InputFormat;
import tarn.api.decode.RowDecoder;
import tarn.api.decode.RowSink;
import tarn.csv.layout.ContinuationDetector;
import tarn.csv.layout.CsvLayout;
import tarn.csv.layout.CsvOptions;
import tarn.csv.layout.CsvSample;
import tarn.csv.layout.DecimalMarkDetector;
import tarn.csv.layout.SeparatorDetector;

/** CSV and TSV. */
@Component(immediate = true, service = RowDecoder.class)
public final class CsvDecoder implements RowDecoder {
    private static final InputFormat FORMAT = new InputFormat(
            "csv",
            List.of("csv", "tsv"),
            List.of("text/csv", "application/csv", "text/tab-separated-values"),
            CsvOptions.NAMES);

    @Override
    public InputFormat format() {
        return FORMAT;
    }

    @Override
    public void decode(DecoderInput input, RowSink sink) throws IOException {
        CsvOptions options = CsvOptions.of(input.options());
        CsvSample sample = SeparatorDetector.sample(input, input::openText, options);
        if (sample.rows().isEmpty()) {
            return;
        }
        CsvLayout layout = CsvLayout.of(sample, options);
        DecimalMarkDetector decimals = new DecimalMarkDetector(input, layout, options.decimal());
        new CsvRowWriter(input, layout, decimals, sink).writeRows();
        sink.carryOver(CsvOptions.SEPARATOR, CsvOptions.nameOf(sample.separator()));
        decimals.settledMark().ifPresent(mark -> sink.carryOver(CsvOptions.DECIMAL, mark.optionValue()));
    }

    @Override
    public boolean continues(DecoderInput piece, String preamble) throws IOException {
        return ContinuationDetector.continues(piece, preamble);
    }
}
