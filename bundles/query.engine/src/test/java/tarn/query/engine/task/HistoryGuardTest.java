package tarn.query.engine.task;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.ChangeStamp;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.SchemaEditor;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.Address;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.store.DatabaseCatalog;

class HistoryGuardTest {
    private static final Column V = new Column("v", ColumnType.INT);
    private static final Schema BEFORE = new Schema(List.of(V));
    private static final Schema AFTER = SchemaEditor.rename(BEFORE, "v", "w", new ChangeStamp(1, 1));
    private static final Fragment ALL =
            new Fragment("t", null, new Fragment.Select(List.of(Expr.column(V)), List.of(), Fragment.Select.ALL));

    private Schema stored = BEFORE;
    private Consumer<BlockSink> scan = sink -> {};

    private HistoryGuard guardFor(Schema planned) {
        DatabaseCatalog databases = (DatabaseCatalog) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {DatabaseCatalog.class}, (self, method, given) -> {
                    if (method.getName().equals("schema")) {
                        return Optional.of(stored);
                    }
                    scan.accept((BlockSink) given[3]);
                    return ScanReport.NONE;
                });
        return new HistoryGuard(
                databases,
                new FragmentTask(
                        "plant",
                        "t",
                        "",
                        0,
                        new Address("127.0.0.1", 1),
                        false,
                        FragmentTask.MemberCoverage.NONE,
                        false,
                        "",
                        planned.properties().history(),
                        Set.of(),
                        ALL,
                        null),
                false);
    }

    @Test
    void aPlanFromBeforeAnAlterationIsMadeAgain() {
        stored = AFTER;
        TarnException failure =
                assertThrows(TarnException.class, () -> guardFor(BEFORE).awaitSchema(new Cancellation()));
        assertEquals(ErrorCode.SCHEMA_CHANGED, failure.code());
    }

    @Test
    void aSiteThatLacksAnAlterationDoesNotAnswer() {
        TarnException failure =
                assertThrows(TarnException.class, () -> guardFor(AFTER).awaitSchema(new Cancellation()));
        assertEquals(ErrorCode.BUSY, failure.code());
        assertTrue(failure.getMessage().contains("ALTER TABLE of plant.t"), failure.getMessage());
    }

    @Test
    void noRowIsPassedOnFromATableThatWasAlteredAsTheScanBegan() {
        scan = sink -> {
            stored = AFTER;
            sink.accept(new Block(1, List.of("v"), List.of(Vector.ofNulls(ColumnType.INT, 1))));
        };
        List<Block> answer = new ArrayList<>();
        TarnException failure =
                assertThrows(TarnException.class, () -> guardFor(BEFORE).scan(ALL, new Cancellation(), answer::add));
        assertEquals(ErrorCode.SCHEMA_CHANGED, failure.code());
        assertEquals(List.of(), answer);
    }
}
