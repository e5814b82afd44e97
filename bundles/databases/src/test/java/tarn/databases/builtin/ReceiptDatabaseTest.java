package tarn.databases.builtin;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import tarn.api.command.Cancellation;
import tarn.api.data.ColumnType;
import tarn.api.ledger.NetworkTopology;
import tarn.api.node.Home;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;
import tarn.api.store.Store;
import tarn.databases.connection.ConnectionRegistry;
import tarn.databases.connection.DropLog;
import tarn.kit.testing.FakeSettings;
import tarn.kit.testing.FakeSwitchboard;

class ReceiptDatabaseTest {
    private static final long BATCHES = 100_000;
    private static final int MEMBER = 7;
    private static final Expr FILE_ID = new Expr.Ref("file_id", ColumnType.INT);

    private final ReceiptDatabase tables;
    private long receiptsRead;

    ReceiptDatabaseTest() {
        FakeSettings settings = new FakeSettings();
        Store store = fake(Store.class, (proxy, method, arguments) -> switch (method.getName()) {
            case "layout" -> "columns";
            case "tables" -> Set.of("t");
            case "lastBatchId", "lastSequence" -> BATCHES;
            case "receiptsBefore" ->
                LongStream.iterate(Math.min((Long) arguments[2] - 1, BATCHES), id -> id > 0, id -> id - 1)
                        .limit((Integer) arguments[3])
                        .mapToObj(this::read)
                        .toList();
            case "receiptsWithHash" -> List.of(read(Long.parseLong((String) arguments[2], 16)));
            case "changes" ->
                LongStream.rangeClosed((Long) arguments[1] + 1, BATCHES)
                        .limit((Integer) arguments[2])
                        .mapToObj(id -> new Receipt.Change(id, read(id)))
                        .toList();
            default -> InvocationHandler.invokeDefault(proxy, method, arguments);
        });
        settings.put("dbms", "plant", Map.of("type", "sqlite", "layout", "columns", "memory", "true"));
        tables = new ReceiptDatabase(
                new ConnectionRegistry(
                        settings, FakeSwitchboard.absent(Home.class), new FakeSwitchboard().add(Store.class, store)),
                new DropLog(settings),
                fake(NetworkTopology.class, (proxy, method, arguments) -> List.of(MEMBER)));
    }

    @Test
    void theNewestReceiptsAreFoundWithoutReadingTheRest() {
        assertEquals(List.of(BATCHES, BATCHES - 1), select(List.of(new Sort(0, true, false)), 2));
        assertTrue(receiptsRead < BATCHES / 100, "read " + receiptsRead);
    }

    @Test
    void aLimitWithNoOrderStopsEarly() {
        assertEquals(List.of(1L, 2L), select(List.of(), 2));
        assertTrue(receiptsRead < BATCHES / 10, "read " + receiptsRead);
    }

    @Test
    void aSearchGoesOnPastAPageUntilItHasEnough() {
        assertEquals(
                List.of(100_000L, 97_000L, 94_000L),
                find(Optional.empty(), receipt -> receipt.batch().id() % 3_000 == 1_000));
    }

    @Test
    void aHashIsLookedUp() {
        assertEquals(List.of(255L), find(Optional.of("ff"), receipt -> true));
        assertEquals(1, receiptsRead);
    }

    private List<Long> find(Optional<String> hash, Predicate<Receipt> wanted) {
        List<Long> ids = new ArrayList<>();
        tables.find(
                new ReceiptDatabase.ReceiptSearch(List.of(MEMBER), Optional.empty(), hash, wanted, 3),
                new Cancellation(),
                (dbms, receipt) -> ids.add(receipt.batch().id()));
        return ids;
    }

    private List<Object> select(List<Sort> order, long limit) {
        List<Object> ids = new ArrayList<>();
        tables.scan(
                new Fragment(ReceiptDatabase.OWN_TABLE, null, new Fragment.Select(List.of(FILE_ID), order, limit)),
                new Cancellation(),
                block -> {
                    IntStream.range(0, block.rows())
                            .forEach(row -> ids.add(block.vectors().get(0).get(row)));
                    return true;
                });
        return ids;
    }

    private Receipt read(long id) {
        receiptsRead++;
        return new Receipt(new BatchId(MEMBER, id), "t", "0", Long.toHexString(id), "0", id, 1, id, Map.of());
    }

    private static <T> T fake(Class<T> service, InvocationHandler handler) {
        return service.cast(Proxy.newProxyInstance(service.getClassLoader(), new Class<?>[] {service}, handler));
    }
}
