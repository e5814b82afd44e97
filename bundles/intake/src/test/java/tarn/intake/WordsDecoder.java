package tarn.intake;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tarn.api.decode.DecoderInput;
import tarn.api.decode.InputFormat;
import tarn.api.decode.InputOptions;
import tarn.api.decode.RowDecoder;
import tarn.api.decode.RowSink;
import tarn.api.decode.SourceText;
import tarn.api.decode.TableWriter;
import tarn.api.decode.ValueKind;

/**
 * A small format, to test what every decoder gets. The first line holds the keys. Each other line holds a table's name,
 * or {@code -} for the request's, and then the values, of which {@code now} is the time of arrival.
 */
final class WordsDecoder implements RowDecoder {
    static final InputOptions INPUT = new InputOptions("words", Map.of());

    @Override
    public InputFormat format() {
        return new InputFormat("words", List.of("words"), List.of(), Set.of("gap", InputOptions.ACCEPT_PARTIAL));
    }

    @Override
    public void decode(DecoderInput input, RowSink sink) throws IOException {
        try (BufferedReader lines = new BufferedReader(input.openText())) {
            String header = lines.readLine();
            String gap = input.options().find("gap").orElse(header.contains(";") ? ";" : " ");
            if (!gap.equals(" ")) {
                sink.carryOver("gap", gap);
            }
            sink.setPreamble(out -> out.write(header + "\n"));
            long number = 2;
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.length() > input.maxRowLength()) {
                    throw input.rowTooLong(number);
                }
                decodeLine(header.split(gap, -1), line, gap, number++, sink);
            }
        }
    }

    private static void decodeLine(String[] keys, String line, String gap, long number, RowSink sink)
            throws IOException {
        SourceText source = out -> out.write(line + "\n");
        String[] words = line.split(gap, -1);
        if (words.length != keys.length + 1) {
            sink.rejectLine(number, "it has the wrong number of words", source);
            return;
        }
        TableWriter table = words[0].equals("-") ? sink.table() : sink.table(words[0]);
        for (int at = 0; at < keys.length; at++) {
            String word = words[at + 1];
            if (word.equals("now")) {
                table.cell(keys[at]).putArrivalTime();
            } else {
                ValueKind kind = word.matches("\\d+") ? ValueKind.INTEGER : ValueKind.TEXT;
                table.cell(keys[at]).put(kind, word.toCharArray(), 0, word.length());
            }
        }
        table.endRow(number, source);
    }
}
