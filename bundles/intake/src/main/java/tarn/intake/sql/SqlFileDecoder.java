package tarn.intake.sql;

import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import tarn.api.data.Schema;
import tarn.api.decode.DecoderInput;
import tarn.api.decode.InputFormat;
import tarn.api.decode.RowDecoder;
import tarn.api.decode.RowSink;
import tarn.api.sql.SqlFileParser;
import tarn.intake.decode.TableSink;

/**
 * Decodes one table's SQL file. As part of the intake it knows the intake's own sink, which takes declared types.
 *
 * @param existing the table's columns, which an INSERT fills in order if nothing else names them
 */
public record SqlFileDecoder(SqlFileParser parser, String table, Schema existing, ZoneId zone) implements RowDecoder {
    public static final InputFormat FORMAT = new InputFormat("sql", List.of("sql"), List.of(), Set.of());

    @Override
    public InputFormat format() {
        return FORMAT;
    }

    @Override
    public void decode(DecoderInput input, RowSink sink) throws IOException {
        parser.parse(input, table, zone, new SqlFileTable(table, existing, (TableSink.SinkTable) sink.table()));
    }
}
