package tarn.store.columnar.file;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.columns.codec.VectorCodec;
import tarn.jdbc.Session;

/** The statements on tables' names and schemas. Nothing could be found without them, so they are stored twice. */
public final class Catalog {
    private static final List<String> COPIES = List.of("catalog", "catalog_copy");

    private Catalog() {}

    /** A table's id, name and columns. */
    public record Definition(int id, String name, Schema schema) {}

    /** Every table, from whichever copy has it. */
    public static List<Definition> tables(ChunkFile file) {
        boolean checked = file.hasChecksums();
        List<SoundRows<Definition>> copies = new ArrayList<>();
        for (String copy : checked ? COPIES : COPIES.subList(0, 1)) {
            copies.add(file.read(session -> read(session, copy, checked)));
        }
        Map<String, Definition> tables = new LinkedHashMap<>();
        copies.forEach(copy -> copy.values().forEach(table -> tables.merge(table.name(), table, Catalog::wider)));
        if (copies.stream().noneMatch(copy -> copy.finished() && copy.seen() <= tables.size())) {
            throw file.damaged("its list of tables cannot be read", null);
        }
        if (copies.stream().anyMatch(copy -> !copy.whole() || !copy.equals(copies.get(0)))) {
            file.noteFault("one copy of its list of tables is wrong");
        }
        return List.copyOf(tables.values());
    }

    public static void saveTable(Session session, Definition table) throws SQLException {
        byte[] columns = encode(table.schema());
        for (String copy : COPIES) {
            session.update(
                    "INSERT OR REPLACE INTO " + copy + " VALUES (?, ?, ?, ?)",
                    table.id(),
                    table.name(),
                    columns,
                    checksum(table.id(), table.name(), columns));
        }
    }

    public static void dropTable(Session session, int table) throws SQLException {
        for (String copy : COPIES) {
            session.update("DELETE FROM " + copy + " WHERE id = ?", table);
        }
    }

    static SoundRows<Definition> read(Session session, String copy, boolean checked) throws SQLException {
        String sql = "SELECT id, name, columns, %s FROM %s ORDER BY id".formatted(ChunkFormat.checksum(checked), copy);
        return SoundRows.readAround(session, sql, row -> {
            long id = row.getLong(1);
            String name = String.valueOf(row.getString(2));
            byte[] columns = SoundRows.bytes(row, 3);
            return checked && row.getLong(4) != checksum(id, name, columns)
                    ? Optional.empty()
                    : Optional.of(new Definition((int) id, name, decode(columns)));
        });
    }

    private static Definition wider(Definition one, Definition other) {
        return one.equals(other) || one.id() != other.id()
                ? one
                : new Definition(one.id(), one.name(), one.schema().merge(other.schema()));
    }

    private static int checksum(long id, String name, byte[] columns) {
        ByteWriter out = new ByteWriter();
        out.writeText(name);
        out.writeBytes(columns, 0, columns.length);
        return Checksum.TABLE.of(out.toArray(), id);
    }

    private static byte[] encode(Schema schema) {
        ByteWriter out = new ByteWriter();
        out.writeUnsigned(schema.columns().size());
        for (Column column : schema.columns()) {
            out.writeText(column.name());
            VectorCodec.writeType(out, column.type());
        }
        return out.toArray();
    }

    private static Schema decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, 0);
        List<Column> columns = new ArrayList<>();
        for (int left = in.readCount(); left > 0; left--) {
            columns.add(new Column(in.readText(), VectorCodec.readType(in)));
        }
        return new Schema(columns);
    }
}
