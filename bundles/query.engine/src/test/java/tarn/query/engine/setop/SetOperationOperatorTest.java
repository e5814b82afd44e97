package tarn.query.engine.setop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode;
import tarn.api.plan.SetOperationNode;
import tarn.api.plan.SetOperationNode.SetOperator;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.query.engine.join.JoinFixture;

class SetOperationOperatorTest {
    @ParameterizedTest
    @EnumSource(SetOperator.class)
    void rowsAreCombinedAsBagsWithAllAndOtherwiseAsSets(SetOperator operator) {
        for (int seed = 0; seed < 48; seed++) {
            JoinFixture tables = new JoinFixture(seed * 7_919L);
            boolean all = seed % 2 == 0;
            // A float and a text, or a text and a time.
            int first = seed % 4 < 2 ? 3 : 4;
            tables.context.maxScanBlockRows = tables.pick(1, 4, 100);
            List<PlanNode> inputs = Stream.of("l", "r")
                    .map(name -> twoColumnsOf(tables.table(name, tables.pick(0, 5, 60, 60), 4), first))
                    .toList();
            List<Expr.Ref> columns = inputs.get(0).columns().stream()
                    .map(column -> new Expr.Ref(column.name() + " combined", column.type()))
                    .toList();
            List<String> expected = combine(
                    operator,
                    all,
                    JoinFixture.sorted(tables.context.rows(inputs.get(0))),
                    JoinFixture.sorted(tables.context.rows(inputs.get(1))));
            PlanNode node = new SetOperationNode(operator, all, inputs, columns);
            assertEquals(expected, JoinFixture.sorted(tables.rows(node, seed % 3 == 0)));
        }
    }

    private static PlanNode twoColumnsOf(ScanNode table, int first) {
        List<Expr> outputs = ((Fragment.Select) table.fragment().shape()).outputs();
        Fragment.Select select = new Fragment.Select(outputs.subList(first, first + 2), List.of(), Fragment.Select.ALL);
        return new ScanNode(
                table.source(),
                new Fragment(table.fragment().table(), null, select),
                table.columns().subList(first, first + 2));
    }

    private static List<String> combine(SetOperator operator, boolean all, List<String> first, List<String> second) {
        List<String> rest = new ArrayList<>(second);
        Stream<String> rows = operator == SetOperator.UNION
                ? Stream.concat(first.stream(), second.stream())
                : first.stream()
                        .filter(row ->
                                (all ? rest.remove(row) : rest.contains(row)) == (operator == SetOperator.INTERSECT));
        return (all ? rows : rows.distinct()).sorted().toList();
    }
}
