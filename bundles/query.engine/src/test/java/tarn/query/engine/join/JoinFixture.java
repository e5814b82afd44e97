package tarn.query.engine.join;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.error.TarnException;
import tarn.api.plan.JoinNode;
import tarn.api.plan.JoinNode.JoinKey;
import tarn.api.plan.JoinNode.JoinKind;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.plan.ScanNode;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.explain.PlanFormatter;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.expression.Expressions;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.spill.SpillSpace;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.join.side.JoinBlocks;
import tarn.query.engine.testing.InMemoryOperatorContext;

/** Random tables to join, and a nested loop that says what a join returns. */
public final class JoinFixture {
    private static final List<Column> COLUMNS = List.of(
            new Column("id", ColumnType.INT),
            new Column("int", ColumnType.INT),
            new Column("far", ColumnType.INT),
            new Column("float", ColumnType.FLOAT),
            new Column("text", ColumnType.TEXT),
            new Column("start", ColumnType.TIMESTAMP),
            new Column("stop", ColumnType.TIMESTAMP));

    public final InMemoryOperatorContext context = new InMemoryOperatorContext();
    public final Random random;

    public JoinFixture(long seed) {
        random = new Random(seed);
    }

    /** A table in several blocks. Each column but the id has about {@code distinct} values, and perhaps nulls. */
    public ScanNode table(String name, int rows, int distinct) {
        int nullPercent = pick(0, 0, 3, 30);
        List<Block> blocks = new ArrayList<>();
        for (int done = 0; done < rows; ) {
            int count = Math.min(rows - done, 1 + random.nextInt(Math.min(rows, 3_000)));
            List<Vector> vectors = new ArrayList<>();
            for (Column column : COLUMNS) {
                VectorBuilder values = new VectorBuilder(column.type());
                for (long row = done; row < done + count; row++) {
                    values.add(
                            vectors.isEmpty()
                                    ? (Object) row
                                    : random.nextInt(100) < nullPercent ? null : randomValue(column.name(), distinct));
                }
                vectors.add(values.build());
            }
            blocks.add(new Block(count, COLUMNS.stream().map(Column::name).toList(), vectors));
            done += count;
        }
        return context.table(name, COLUMNS, blocks);
    }

    private Object randomValue(String column, int distinct) {
        long number = random.nextInt(distinct) - 2;
        return switch (column) {
            case "far" -> number == 0 ? Long.MIN_VALUE : number == 1 ? Long.MAX_VALUE : number * 1_000_003;
            case "float" -> number == 0 && random.nextBoolean() ? -0.0 : number / 2.0;
            case "text" -> number % 3 == 0 ? "tag" + number : (number % 3 == 1 ? "0" : "") + number / 2;
            default -> number;
        };
    }

    @SafeVarargs
    public final <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    public static Expr.Ref column(PlanNode table, String name) {
        return table.columns().stream()
                .filter(column -> column.name().endsWith("." + name))
                .findFirst()
                .orElseThrow();
    }

    public List<JoinKey> randomKeys(PlanNode left, PlanNode right) {
        return Stream.generate(() -> pick("id", "int", "far", "float", "text", "start"))
                .limit(pick(0, 0, 1, 1, 2, 3))
                .map(name -> new JoinKey(column(left, name), column(right, name), random.nextInt(4) == 0))
                .toList();
    }

    /** A comparison of the two sides, or now and then something that only a test of each pair can answer. */
    public Expr randomTest(PlanNode left, PlanNode right) {
        List<String> names = pick(
                List.of("start", "start"),
                List.of("start", "stop"),
                List.of("stop", "start"),
                List.of("int", "int"),
                List.of("far", "far"),
                List.of("float", "float"),
                List.of("text", "text"),
                List.of("int", "float"),
                List.of("text", "int"));
        Op op = pick(Op.EQUAL, Op.NOT_EQUAL, Op.LESS, Op.LESS_OR_EQUAL, Op.GREATER, Op.GREATER_OR_EQUAL);
        Expr a = column(left, names.get(0));
        Expr b = column(right, names.get(1));
        Expr test = random.nextBoolean() ? Expr.test(op, a, b) : Expr.test(op, b, a);
        return switch (random.nextInt(12)) {
            case 0 -> Expr.test(Op.NOT, test);
            case 1, 2 -> Expr.test(Op.OR, test, Expr.test(Op.IS_NULL, pick(a, b)));
            case 3 -> Expr.test(op, column(pick(left, right), "int"), new Expr.Literal(ColumnType.INT, 1L));
            default -> test;
        };
    }

    public @Nullable Expr randomCondition(PlanNode left, PlanNode right) {
        return Expressions.and(Stream.generate(() -> randomTest(left, right))
                .limit(pick(0, 0, 1, 2, 2, 3))
                .toList());
    }

    public JoinNode randomJoin(JoinKind kind, PlanNode left, PlanNode right, boolean lateral) {
        Expr test = pick(
                Expressions.TRUE,
                randomTest(left, right),
                randomTest(left, right),
                Expr.test(Op.AND, randomTest(left, right), randomTest(left, right)));
        JoinNode.Mark mark =
                kind == JoinKind.MARK ? new JoinNode.Mark(test, new Expr.Ref("#mark", ColumnType.BOOL)) : null;
        return new JoinNode(kind, left, right, randomKeys(left, right), randomCondition(left, right), mark, lateral);
    }

    /** Checks a join against a nested loop over a right side that reads no left column, with one more condition. */
    public void checkJoin(JoinNode join, PlanNode right, Expr extraCondition, boolean spill) {
        List<Expr> conditions = new ArrayList<>(Expressions.conjuncts(join.condition()));
        conditions.add(extraCondition);
        List<List<@Nullable Object>> expected = nestedLoop(join, right, conditions);
        if (expected == null) {
            TarnException failure = assertThrows(TarnException.class, () -> rows(join, spill));
            assertTrue(failure.getMessage().contains("more than one row"), failure::getMessage);
        } else {
            assertEquals(sorted(expected), sorted(rows(join, spill)), () -> PlanFormatter.format(join));
            checkOmitting(join, join.omitting(someInputColumns(join)));
        }
    }

    public Set<Expr.Ref> someInputColumns(PlanNode join) {
        return join.inputs().stream()
                .flatMap(input -> input.columns().stream())
                .filter(column -> random.nextBoolean())
                .collect(Collectors.toSet());
    }

    /** Checks that a join which omits some columns returns the others unchanged. */
    public void checkOmitting(PlanNode join, PlanNode omitting) {
        PlanNode projected = new ProjectNode(join, List.copyOf(omitting.columns()), omitting.columns());
        assertEquals(sorted(context.rows(projected)), sorted(context.rows(omitting)));
    }

    /** A plan's rows, with or without memory. It must release all memory and files. */
    public List<List<@Nullable Object>> rows(PlanNode plan, boolean spill) {
        long limit = MemoryBudget.limit();
        long used = MemoryBudget.used();
        MemoryBudget.setLimit(spill ? 0 : limit);
        try {
            return context.rows(plan);
        } finally {
            MemoryBudget.setLimit(limit);
            assertEquals(used, MemoryBudget.used());
            assertEquals(0, SpillSpace.usedBytes());
        }
    }

    public static List<String> sorted(List<List<@Nullable Object>> rows) {
        return rows.stream()
                .map(row -> row.toString().replace("-0.0", "0.0"))
                .sorted()
                .toList();
    }

    /** Null if a subquery's value has two rows. */
    private @Nullable List<List<@Nullable Object>> nestedLoop(JoinNode join, PlanNode right, List<Expr> conditions) {
        List<List<@Nullable Object>> rightRows = context.rows(right);
        Block rightBlock = blockOf(right);
        Set<Integer> matchedRight = new HashSet<>();
        List<List<@Nullable Object>> result = new ArrayList<>();
        for (List<@Nullable Object> row : context.rows(join.left())) {
            Block pairs = pairsOf(join.left(), row, rightBlock);
            List<Integer> matches = matches(join.keys(), conditions, pairs);
            matchedRight.addAll(matches);
            if (join.kind() == JoinKind.SINGLE && matches.size() > 1) {
                return null;
            } else if (join.mark() != null) {
                Vector test = ExpressionEvaluator.evaluate(join.mark().test(), pairs);
                List<@Nullable Object> answers = matches.stream().map(test::get).toList();
                Boolean mark = answers.contains(true) ? Boolean.TRUE : answers.contains(null) ? null : Boolean.FALSE;
                result.add(concat(row, Collections.singletonList(mark)));
            } else if (join.kind() == JoinKind.SEMI || join.kind() == JoinKind.ANTI) {
                if (matches.isEmpty() == (join.kind() == JoinKind.ANTI)) {
                    result.add(row);
                }
            } else if (!matches.isEmpty()) {
                matches.forEach(match -> result.add(concat(row, rightRows.get(match))));
            } else if (join.kind() != JoinKind.INNER && join.kind() != JoinKind.RIGHT) {
                result.add(concat(row, nulls(right)));
            }
        }
        for (int row = 0; row < rightRows.size(); row++) {
            if ((join.kind() == JoinKind.RIGHT || join.kind() == JoinKind.FULL) && !matchedRight.contains(row)) {
                result.add(concat(nulls(join.left()), rightRows.get(row)));
            }
        }
        return result;
    }

    public Block blockOf(PlanNode node) {
        List<Block> blocks = new ArrayList<>();
        context.run(node, blocks::add);
        return blocks.isEmpty() ? JoinBlocks.ofNulls(node.columns(), 0) : BlockOps.concat(blocks);
    }

    /** One left row beside each right row. */
    public static Block pairsOf(PlanNode left, List<@Nullable Object> row, Block right) {
        List<Vector> copies = IntStream.range(0, row.size())
                .mapToObj(i -> VectorOps.constant(left.columns().get(i).type(), row.get(i), right.rows()))
                .toList();
        return JoinBlocks.sideBySide(new Block(right.rows(), JoinBlocks.namesOf(left.columns()), copies), right);
    }

    /** The numbers of the pairs whose keys match, and for which all conditions are true. */
    public static List<Integer> matches(List<JoinKey> keys, List<Expr> conditions, Block pairs) {
        List<Expr> tests = new ArrayList<>(conditions);
        for (JoinKey key : keys) {
            Expr equal = Expr.test(Op.EQUAL, key.left(), key.right());
            Expr bothNull = Expr.test(Op.AND, Expr.test(Op.IS_NULL, key.left()), Expr.test(Op.IS_NULL, key.right()));
            tests.add(key.nullsMatch() ? Expr.test(Op.OR, equal, bothNull) : equal);
        }
        Vector truth = ExpressionEvaluator.evaluate(Objects.requireNonNull(Expressions.and(tests)), pairs);
        return IntStream.range(0, pairs.rows())
                .filter(pair -> Boolean.TRUE.equals(truth.get(pair)))
                .boxed()
                .toList();
    }

    public static List<@Nullable Object> nulls(PlanNode node) {
        return Collections.nCopies(node.columns().size(), null);
    }

    public static List<@Nullable Object> concat(List<@Nullable Object> left, List<? extends @Nullable Object> right) {
        return Stream.<@Nullable Object>concat(left.stream(), right.stream()).toList();
    }
}
