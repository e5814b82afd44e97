package tarn.columns.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.GroupLimit;
import tarn.api.query.Op;
import tarn.api.query.Sort;
import tarn.columns.vector.VectorBuilder;

/** Rows and fragments that test a store's short cuts for the order of text, and for first and last. */
final class OrderedSamples {
    /** Enough for the columnar store to summarise a block. */
    private static final int ROWS = 1_100;

    private static final Column BLOCK = new Column("block", ColumnType.INT);
    private static final Column TEXT = new Column("state", ColumnType.TEXT);
    private static final Column TIME = new Column("timestamp", ColumnType.TIMESTAMP);
    private static final Column VALUE = new Column("v", ColumnType.INT);

    /** The texts of each block. By code point, most have other bounds than in SQL's order. */
    private static final List<List<String>> TEXTS = List.of(
            List.of("9.5", "21.5", "100.0", "unavailable"),
            List.of("2026-03-01", "2026-03-09"),
            List.of("", "-1", "!", "10:00", "03E2", "1e+400", "1e-400", "\t0\n"),
            List.of("off", "on"),
            List.of("18446744073709551615", "18446744073709551614", "9007199254740993", "007", "7"));

    private OrderedSamples() {}

    static List<Block> textBlocks() {
        List<Block> blocks = new ArrayList<>();
        for (List<String> texts : TEXTS) {
            long number = blocks.size();
            blocks.add(new Block(
                    ROWS,
                    List.of(BLOCK.name(), TEXT.name()),
                    List.of(vector(BLOCK, row -> number), vector(TEXT, row -> texts.get(row % texts.size())))));
        }
        return blocks;
    }

    static List<Fragment> textFragments() {
        Expr text = Expr.column(TEXT);
        List<Fragment> fragments = new ArrayList<>();
        List<Aggregate> extremes =
                List.of(new Aggregate(Aggregate.Kind.MIN, text, null), new Aggregate(Aggregate.Kind.MAX, text, null));
        fragments.add(new Fragment("t", null, new Fragment.Group(List.of(Expr.column(BLOCK)), extremes)));
        fragments.add(
                new Fragment("t", null, new Fragment.Select(List.of(text), List.of(new Sort(0, true, true)), 5_000)));
        for (Object constant : List.of("", "7", "21.5", "2026-03-05", "on", "18446744073709551615", 7L, 0x1p53)) {
            ColumnType type = constant instanceof String
                    ? ColumnType.TEXT
                    : constant instanceof Long ? ColumnType.INT : ColumnType.FLOAT;
            for (Op op : List.of(Op.EQUAL, Op.LESS, Op.GREATER)) {
                Expr condition = Expr.test(op, text, new Expr.Literal(type, constant));
                fragments.add(
                        new Fragment("t", condition, new Fragment.Group(List.of(), List.of(Aggregate.COUNT_ROWS))));
            }
        }
        return fragments;
    }

    /** Each block lacks one more tag than the one before. The times overlap a little, and one block has nulls. */
    static List<Block> silentTagBlocks() {
        Random random = new Random(5);
        List<Block> blocks = new ArrayList<>();
        for (int number = 0; number < 8; number++) {
            int age = number;
            blocks.add(new Block(
                    ROWS,
                    List.of(TIME.name(), TEXT.name(), VALUE.name()),
                    List.of(
                            vector(
                                    TIME,
                                    row -> age == 2 && row == 7 ? null : (Long) (100L * age + random.nextInt(130))),
                            vector(TEXT, row -> "tag" + random.nextInt(age == 0 || age > 4 ? 2 : 9 - age)),
                            vector(VALUE, row -> (long) random.nextInt(50)))));
        }
        return blocks;
    }

    /** They keep ties, so that only one answer is right. */
    static List<Fragment> groupLimitFragments() {
        List<Expr> outputs = List.of(Expr.column(TEXT), Expr.column(TIME), Expr.column(VALUE));
        Expr rare = Expr.test(Op.LESS, Expr.column(VALUE), new Expr.Literal(ColumnType.INT, 1L));
        List<Fragment> fragments = new ArrayList<>();
        for (Sort sort : List.of(new Sort(1, true, false), new Sort(1, false, true), new Sort(2, true, false))) {
            for (long limit : List.of(1L, 3L)) {
                Fragment all = new Fragment(
                        "t",
                        null,
                        new Fragment.Select(
                                outputs,
                                List.of(),
                                Fragment.Select.ALL,
                                new GroupLimit(List.of(0), List.of(sort), limit, true)));
                fragments.addAll(List.of(all, all.and(rare)));
            }
        }
        return fragments;
    }

    /** Commits of two origins, stored out of order, with few distinct times. The state "untimed" never has one. */
    static List<Block> tiedBlocks() {
        Random random = new Random(3);
        List<Column> columns = List.of(Column.ROW_ID, Column.INSERT_TIMESTAMP, TIME, TEXT, VALUE);
        return IntStream.of(1, 4, 0, 5, 2, 3)
                .mapToObj(commit -> new Block(
                        ROWS,
                        columns.stream().map(Column::name).toList(),
                        List.of(
                                vector(
                                        Column.ROW_ID,
                                        row -> (long) commit / 2 * ROWS + row + (commit % 2 == 0 ? 9_000 : 1)),
                                vector(Column.INSERT_TIMESTAMP, row -> 1_000L + commit),
                                vector(
                                        TIME,
                                        row -> commit == 2 && row % 5 == 0 ? null : (Object) (long) random.nextInt(3)),
                                vector(TEXT, row -> commit == 2 && row % 10 == 0 ? "untimed" : "s" + row % 3),
                                vector(VALUE, row -> commit == 5 && row > 900 ? null : (Object) random.nextLong()))))
                .toList();
    }

    static List<Fragment> firstAndLastFragments() {
        Expr untimed = Expr.test(Op.EQUAL, Expr.column(TEXT), new Expr.Literal(ColumnType.TEXT, "untimed"));
        List<Fragment> fragments = new ArrayList<>();
        for (Column time : List.of(TIME, Column.INSERT_TIMESTAMP)) {
            for (Aggregate.Kind kind : List.of(Aggregate.Kind.FIRST, Aggregate.Kind.LAST)) {
                List<Aggregate> one = List.of(new Aggregate(kind, Expr.column(VALUE), Expr.column(time)));
                fragments.add(new Fragment("t", null, new Fragment.Group(List.of(), one)));
                fragments.add(new Fragment("t", untimed, new Fragment.Group(List.of(), one)));
                fragments.add(new Fragment("t", null, new Fragment.Group(List.of(Expr.column(TEXT)), one)));
            }
        }
        return fragments;
    }

    private static Vector vector(Column column, IntFunction<@Nullable Object> values) {
        VectorBuilder vector = new VectorBuilder(column.type());
        IntStream.range(0, ROWS).forEach(row -> vector.add(values.apply(row)));
        return vector.build();
    }
}
