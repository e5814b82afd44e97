package tarn.csv;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import tarn.api.decode.DecoderInput;
import tarn.api.decode.RowSink;
import tarn.api.decode.SourceText;
import tarn.api.decode.TableWriter;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.csv.layout.CsvLayout;
import tarn.csv.layout.DecimalMarkDetector;
import tarn.csv.layout.FooterDetector;
import tarn.csv.layout.SeparatorDetector;
import tarn.csv.parse.CsvCells;
import tarn.csv.parse.CsvCursor;
import tarn.csv.parse.CsvLine;
import tarn.csv.parse.RecordFramer;

/** Reads a file from top to bottom, and decides for each line whether it is a row, a bad row or neither. */
final class CsvRowWriter {
    private final DecoderInput input;
    private final CsvLayout layout;
    private final DecimalMarkDetector decimals;
    private final RowSink sink;
    private final TableWriter table;
    private final List<CsvLine> sampledRows;

    /** The titles and units, which come again where files were joined. */
    private final List<List<String>> headingLines = new ArrayList<>();

    /** What stands above the header in a copy: Excel's hint, and enough lines to keep {@code header_line} true. */
    private final StringBuilder aboveHeader = new StringBuilder();

    private CsvLine header;
    private CsvColumns columns;
    private FooterDetector footers;

    CsvRowWriter(DecoderInput input, CsvLayout layout, DecimalMarkDetector decimals, RowSink sink) {
        this.input = input;
        this.layout = layout;
        this.decimals = decimals;
        this.sink = sink;
        this.table = sink.table();
        this.sampledRows = layout.sampledRows();
        this.header = layout.header();
        this.columns = columnsOf(header, sampledRows);
        this.footers = new FooterDetector(header, sampledRows);
    }

    void writeRows() throws IOException {
        table.expectRows(input.size() / Math.max(1, layout.sample().rowLength()));
        try (CsvCursor cursor = new CsvCursor(input, input::openText, layout.separator())) {
            RecordFramer framer = cursor.framer();
            CsvCells cells = cursor.cells();
            SourceText source = framer::writeTo;
            int headingCells = input.limits().columns();
            boolean inHeading = true;
            // A row may end in a separator that the header lacks.
            while (cursor.next(inHeading ? headingCells : columns.width() + 1)) {
                long line = framer.line();
                inHeading = line < layout.header().number();
                if (line < layout.firstRowLine()) {
                    readHeading(cursor);
                } else if (framer.fault() != RecordFramer.FramingFault.NONE) {
                    rejectQuote(framer);
                } else if (cells.span() > 0 && (isPlainRow(cells) || isRow(cursor))) {
                    columns.write(cells, line);
                    table.endRow(line, source);
                }
            }
        }
    }

    private void readHeading(CsvCursor cursor) throws IOException {
        long line = cursor.framer().line();
        if (line == header.number()) {
            setPreamble(cursor.text());
            return;
        }
        if (cursor.cells().span() > 0) {
            headingLines.add(cursor.toLine().cells());
        }
        if (line == 1 && SeparatorDetector.isHint(cursor.text())) {
            aboveHeader.append(cursor.text());
        }
    }

    private void setPreamble(String headerText) {
        int blankLines = layout.options().headerLine() - (aboveHeader.isEmpty() ? 1 : 2);
        String preamble = aboveHeader + "\n".repeat(Math.max(0, blankLines)) + headerText;
        sink.setPreamble(out -> out.write(preamble));
    }

    /** True of nearly every row, and found without making a string. */
    private boolean isPlainRow(CsvCells cells) {
        return cells.span() <= columns.width()
                && (cells.hasDigitCell() || !mayBeHeading(cells))
                && !cells.isEqual(0, header.cell(0))
                && (columns.width() == 1 ? cells.chars()[0] != '#' : !footers.mayBeFooter(cells));
    }

    private boolean mayBeHeading(CsvCells cells) {
        for (int cell = 0; cell < Math.min(2, cells.span()); cell++) {
            for (String name : header.cells()) {
                if (cells.length(cell) == name.length()) {
                    return true;
                }
            }
        }
        return !headingLines.isEmpty();
    }

    /** Deals with a line that is no row, and returns false for it. */
    private boolean isRow(CsvCursor cursor) throws IOException {
        CsvLine line = cursor.toLine();
        RecordFramer framer = cursor.framer();
        if (line.cells().equals(header.cells())
                || (line.number() > 1 && headingLines.contains(line.cells()))
                || (line.width() <= 2 && SeparatorDetector.isHint(cursor.text()))
                || footers.isFooter(line)) {
            return false;
        } else if (layout.options().columns().isEmpty() && line.sharesNamesWith(header)) {
            header = line;
            columns = columnsOf(line, List.of());
            footers = new FooterDetector(line, List.of());
            setPreamble(cursor.text());
            return false;
        }
        String reason = null;
        if (cursor.cells().span() > columns.width()) {
            reason = "it has " + cursor.cells().span() + " cells, but there are " + columns.width()
                    + " columns; put quotes around a cell that holds the separator";
        } else if (line.width() == 1 && columns.width() > 1 && !line.hasValue()) {
            reason = "it has no separator, but there are " + columns.width() + " columns";
        } else if (footers.mayBeSummary(line, framer)) {
            reason = "'" + line.label() + "' seems to sum up the rows above; if it is a row, load it by itself";
        }
        if (reason != null) {
            sink.rejectLine(line.number(), reason, framer::writeTo);
        }
        return reason == null;
    }

    private void rejectQuote(RecordFramer framer) throws IOException {
        if (framer.fault() == RecordFramer.FramingFault.OPEN_AT_END) {
            sink.endsInsideRow(framer.line());
        }
        String reason = framer.fault() == RecordFramer.FramingFault.STRAY_QUOTE
                ? "text follows a closing quote; write a quote inside a quoted cell twice"
                : "a quote is never closed";
        sink.rejectLine(framer.line(), reason, framer::writeTo);
    }

    private CsvColumns columnsOf(CsvLine line, List<CsvLine> rows) {
        List<String> given = layout.options().columns();
        List<String> names = new ArrayList<>(given.isEmpty() ? line.cells() : given);
        int limit = input.limits().columns();
        if (names.size() > limit) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "The header names more than the limit of " + limit + " columns. Raise tarn.limit.columns.");
        }
        if (given.isEmpty() && names.get(0).matches("(?s)# ?\\p{L}.*") && names.size() > 1) {
            names.set(0, names.get(0).substring(1).strip());
        }
        return new CsvColumns(
                names, given.isEmpty() ? Math.min(limit, line.width()) : names.size(), rows, table, decimals);
    }
}
