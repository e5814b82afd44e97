package tarn.query.engine.task;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tarn.api.data.ColumnHistory;
import tarn.api.data.ColumnType;
import tarn.api.error.TarnException;
import tarn.api.function.FunctionCatalog;
import tarn.api.net.Address;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Interval;
import tarn.api.query.Op;
import tarn.api.query.Sort;
import tarn.kit.json.Json;
import tarn.query.engine.task.FragmentTask.MemberCoverage;

/** What a node of release 0.2.0, which speaks version 1, may and may not take part in. */
class FragmentVersionsTest {
    private static final FunctionCatalog NO_FUNCTIONS = new FunctionCatalog(List.of());
    private static final Expr TAG = new Expr.Ref("tag", ColumnType.TEXT);
    private static final Expr VALUE = new Expr.Ref("v", ColumnType.FLOAT);
    private static final Expr TIME = new Expr.Ref("timestamp", ColumnType.TIMESTAMP);
    private static final Expr WORD = new Expr.Literal(ColumnType.TEXT, "a");
    private static final Fragment AVERAGE = aggregate(new Aggregate(Aggregate.Kind.AVG, VALUE, null));

    private static Fragment aggregate(Aggregate aggregate) {
        return new Fragment("t", null, new Fragment.Group(List.of(TAG), List.of(aggregate)));
    }

    private static Fragment sortedBy(Expr key) {
        return new Fragment("t", null, new Fragment.Select(List.of(key, TAG), List.of(new Sort(0, true, true)), 1));
    }

    private static FragmentTask task(Fragment fragment, String... folded) {
        Address address = new Address("127.0.0.1", 1);
        return new FragmentTask(
                "plant",
                "t",
                "",
                0,
                address,
                false,
                MemberCoverage.NONE,
                false,
                "",
                ColumnHistory.EMPTY,
                Set.of(folded),
                fragment,
                null);
    }

    private static ObjectNode encode(FragmentTask task) throws IOException {
        return (ObjectNode) Json.tree(new ByteArrayInputStream(FragmentTaskCodec.encode(task)));
    }

    @Test
    void aTaskWhoseMeaningIsUnchangedKeepsTheOldVersion() throws IOException {
        for (Fragment fragment : List.of(
                AVERAGE.and(Expr.test(Op.IN, TAG, WORD)).and(Expr.test(Op.LIKE, TAG, WORD)),
                aggregate(new Aggregate(Aggregate.Kind.COUNT_DISTINCT, TAG, null)),
                sortedBy(TIME))) {
            ObjectNode json = encode(task(fragment));

            assertEquals(1, json.get("version").asInt(), fragment::toString);
            assertEquals(task(fragment), FragmentTaskCodec.decode(json, NO_FUNCTIONS));
        }
    }

    @Test
    void theOthersAreRefusedByAnOldNodeAndFromOne() throws IOException {
        for (FragmentTask task : List.of(
                task(aggregate(new Aggregate(Aggregate.Kind.LAST, VALUE, TIME))),
                task(aggregate(new Aggregate(Aggregate.Kind.MAX, TAG, null))),
                task(AVERAGE.and(Expr.test(Op.LESS, TAG, WORD))),
                task(AVERAGE.and(Expr.test(Op.EQUAL, TAG, VALUE))),
                task(sortedBy(new Expr.Call(Op.CONVERT, ColumnType.FLOAT, List.of(TAG)))),
                task(sortedBy(TAG)),
                task(sortedBy(new Expr.Bucket(TIME, ChronoUnit.DAYS, 1, ZoneOffset.UTC, new Interval(0, 6)))),
                task(AVERAGE, "tag"))) {
            ObjectNode json = encode(task);
            assertEquals(2, json.get("version").asInt(), task::toString);
            assertEquals(task, FragmentTaskCodec.decode(json, NO_FUNCTIONS));

            TarnException refusal = assertThrows(
                    TarnException.class, () -> FragmentTaskCodec.decode(json.put("version", 1), NO_FUNCTIONS));
            assertTrue(refusal.getMessage().contains("Update that node"), refusal.getMessage());
        }
    }
}
