package tarn.columns.testing;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.ShortDecimals;
import tarn.columns.vector.VectorBuilder;

/** Seeded rows of every type, with nulls, ties, awkward text, and times around a change of the clocks. */
public final class RandomTables {
    public static final Column TIME = new Column("timestamp", ColumnType.TIMESTAMP);
    public static final Schema SCHEMA = new Schema(List.of(
            TIME,
            new Column("seen", ColumnType.TIMESTAMP),
            new Column("small", ColumnType.INT),
            new Column("large", ColumnType.INT),
            new Column("price", ColumnType.FLOAT),
            new Column("noise", ColumnType.FLOAT),
            new Column("on", ColumnType.BOOL),
            new Column("tag", ColumnType.TEXT),
            new Column("note", ColumnType.TEXT),
            new Column("quoted", ColumnType.NUMERIC_TEXT)));

    private static final long START = Timestamps.micros(Instant.parse("2026-10-24T21:00:00Z"));
    private static final List<String> TEXTS = List.of(
            "",
            "a",
            "A",
            "ab",
            "b",
            "B_",
            "50%",
            "O'Brien",
            "back\\slash",
            "é",
            "É",
            "温度",
            "\uFFFD",
            "😀",
            "a?b",
            " a",
            "007",
            "7",
            "-2.5",
            " 12",
            ".097",
            "9.5e+0",
            "03E2",
            "2026-03-0",
            "900719925474099",
            "9007199254740993",
            "9007199254740992");
    private static final List<String> QUOTED =
            List.of("007", "21.50", "-3", "10", "9", "0.1", "0.2", "1e+3", "7", "03E2");

    private RandomTables() {}

    /** Blocks of all sizes, some of which lack a column or have no nulls. */
    public static List<Block> blocks(Random random, int count, int mostRows) {
        List<Block> blocks = new ArrayList<>();
        long time = START;
        for (int i = 0; i < count; i++) {
            int rows = 1 + random.nextInt(mostRows);
            List<String> names = new ArrayList<>();
            List<Vector> vectors = new ArrayList<>();
            for (Column column : SCHEMA.columns()) {
                if (!column.equals(TIME) && random.nextInt(12) == 0) {
                    continue;
                }
                VectorBuilder values = new VectorBuilder(column.type());
                boolean nullable = !column.equals(TIME) && random.nextBoolean();
                for (int row = 0; row < rows; row++) {
                    if (column.equals(TIME)) {
                        time += random.nextInt(3) * 20 * Timestamps.SECOND;
                        values.addLong(time);
                    } else {
                        values.add(nullable && random.nextInt(5) == 0 ? null : value(random, column));
                    }
                }
                names.add(column.name());
                vectors.add(maybeHinted(random, values.build(), rows));
            }
            blocks.add(new Block(rows, names, vectors));
        }
        return blocks;
    }

    /** A value such as a column holds. */
    public static Object value(Random random, Column column) {
        return switch (column.name()) {
            case "timestamp" -> START + random.nextInt(1_000) * 20 * Timestamps.SECOND;
            case "seen" -> random.nextLong(-400 * Timestamps.DAY, 400 * Timestamps.DAY) + random.nextInt(2) * START;
            case "small" -> (long) random.nextInt(-3, 6);
            case "large" -> random.nextLong() >> random.nextInt(12, 64);
            case "price" -> random.nextInt(-400, 2_000) / ShortDecimals.powerOfTen(random.nextInt(3));
            case "noise" -> random.nextInt(8) == 0 ? 0.1 * random.nextInt(4) : random.nextGaussian() * 100;
            case "on" -> random.nextBoolean();
            case "tag" -> TEXTS.get(random.nextInt(TEXTS.size()));
            case "note" -> TEXTS.get(random.nextInt(TEXTS.size())) + random.nextInt(40);
            default -> QUOTED.get(random.nextInt(QUOTED.size()));
        };
    }

    private static Vector maybeHinted(Random random, Vector vector, int rows) {
        return vector instanceof Vector.Doubles doubles && random.nextBoolean()
                ? new Vector.Doubles(doubles.values(), doubles.nulls(), ShortDecimals.scaleOf(doubles.values(), rows))
                : vector;
    }
}
