package tarn.columns.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import tarn.api.command.Cancellation;
import tarn.api.store.BatchId;
import tarn.api.store.Database;
import tarn.api.store.Receipt;
import tarn.api.store.Store;
import tarn.kit.receipt.ReceiptPager;

/** Stores, packs, replaces and removes receipts at random, and compares every look-up with a plain list. */
final class PackedReceiptModel {
    private static final List<String> TABLES = List.of("a", "b");
    private static final List<Integer> MEMBERS = List.of(1, 2, -1);
    private static final List<String> ODD_TEXTS = List.of("0", "007", "-4", "", "é'", "9".repeat(19), "AB".repeat(16));

    private final Store store;
    private final Database database;
    private final Random random = new Random(11);

    /** In the order of commits. */
    private final Map<BatchId, Receipt> expected = new LinkedHashMap<>();

    private final Map<List<Object>, Long> lastRowIds = new HashMap<>();
    private final List<Receipt> removed = new ArrayList<>();
    private long lastId;

    PackedReceiptModel(Store store, Database database) {
        this.store = store;
        this.database = database;
    }

    void run() {
        for (int round = 0; round < 6; round++) {
            store(Stream.generate(this::newReceipt).limit(700).toList());
            // A gap in the ids, too wide for one pack.
            lastId += round == 2 ? 50_000 : 0;
            for (String table : TABLES) {
                for (int member : MEMBERS) {
                    boolean more = true;
                    while (more) {
                        more = store.packReceipts(database, table, member);
                    }
                }
            }
            Receipt changed = pick();
            store(List.of(changed.asDuplicateOf(new BatchId(9, 9), 0)));
            remove(pick(), round == 4 ? 0.97 : 0.2);
            check();
        }
        long sequence = store.lastSequence(database);
        store.dropTable(database, "a");
        expected.values().removeIf(receipt -> receipt.table().equals("a"));
        assertEquals(sequence, store.lastSequence(database));
        check();
        assertEquals(List.of(), store.verify(database, new Cancellation()).damage());
    }

    private Receipt newReceipt() {
        String table = TABLES.get(random.nextInt(4) / 3);
        int member = MEMBERS.get(Math.max(0, random.nextInt(6) - 3));
        long rows = 1 + random.nextInt(3);
        String hash = random.nextInt(10) == 0
                ? List.of("0", "f".repeat(32), "text").get(random.nextInt(3))
                : HexFormat.of().toHexDigits(random.nextLong()).repeat(2);
        Map<String, String> notes = random.nextBoolean()
                ? Map.of(Receipt.COUNTER, Long.toString(random.nextInt(1_000)), "body", hash)
                : Map.of("unknown", ODD_TEXTS.get(random.nextInt(ODD_TEXTS.size())));
        lastId++;
        return new Receipt(
                new BatchId(member, lastId),
                table,
                "pump" + random.nextInt(3),
                hash,
                "0",
                lastId * 10 - random.nextInt(100),
                rows,
                lastRowIds.merge(List.of(table, member), rows, Long::sum),
                notes);
    }

    private void store(List<Receipt> receipts) {
        store.replaceReceipts(database, List.of(), receipts);
        for (Receipt receipt : receipts) {
            expected.remove(receipt.batch());
            expected.put(receipt.batch(), receipt);
        }
    }

    /** Removes a share of the receipts of a table and member, but not the last. */
    private void remove(Receipt like, double share) {
        List<Receipt> own = of(like.table(), like.batch().member());
        List<Receipt> gone = new ArrayList<>(own.subList(2, own.size() - 1));
        gone.removeIf(receipt -> random.nextDouble() > share);
        store.removeReceipts(database, gone);
        store.removeReceipts(database, List.of(own.get(0).endingAt(0, own.get(0).lastRowId() - 1)));
        store.replaceReceipts(database, List.of(own.get(1).batch()), List.of());
        gone.add(own.get(1));
        gone.forEach(receipt -> expected.remove(receipt.batch()));
        removed.add(gone.get(0));
    }

    private void check() {
        assertEquals(
                List.copyOf(expected.values()),
                ReceiptPager.inCommitOrder((after, limit) -> store.changes(database, after, limit), new Cancellation())
                        .map(Receipt.Change::receipt)
                        .toList());
        removed.forEach(receipt -> assertEquals(Optional.empty(), store.receipt(database, receipt.batch())));
        Stream.concat(removed.stream(), Stream.generate(this::pick).limit(12)).forEach(this::checkAround);
    }

    private void checkAround(Receipt receipt) {
        String table = receipt.table();
        int member = receipt.batch().member();
        int limit = 1 + random.nextInt(400);
        List<Receipt> own = of(table, member);
        assertEquals(Optional.ofNullable(expected.get(receipt.batch())), store.receipt(database, receipt.batch()));
        assertEquals(
                expected.values().stream()
                        .filter(each ->
                                each.table().equals(table) && each.hash().equals(receipt.hash()))
                        .toList(),
                store.receiptsWithHash(database, table, receipt.hash()));
        List<Receipt> later = own.stream()
                .filter(each -> each.lastRowId() > receipt.lastRowId())
                .toList();
        assertEquals(
                later.stream().limit(limit).toList(),
                store.receiptsAfter(database, table, member, receipt.lastRowId(), limit));
        assertEquals(
                expected.values().stream()
                        .filter(each -> each.batch().member() == member
                                && each.batch().id() < receipt.batch().id())
                        .sorted(Comparator.comparingLong(each -> -each.batch().id()))
                        .limit(limit)
                        .toList(),
                store.receiptsBefore(database, member, receipt.batch().id(), limit));
        long from = pick().fileTimeMicros();
        long to = from + random.nextInt(30_000);
        assertEquals(
                later.stream()
                        .filter(each -> each.fileTimeMicros() >= from && each.fileTimeMicros() <= to)
                        .map(Receipt.Totals::of)
                        .reduce(Receipt.Totals::plus),
                store.receiptTotals(database, table, member, receipt.lastRowId(), from, to));
        assertEquals(
                own.isEmpty() ? null : lastRowIds.get(List.of(table, member)),
                store.lastRowIds(database, table).get(member));
    }

    private List<Receipt> of(String table, int member) {
        return expected.values().stream()
                .filter(each -> each.table().equals(table) && each.batch().member() == member)
                .sorted(Comparator.comparingLong(Receipt::lastRowId))
                .toList();
    }

    private Receipt pick() {
        return List.copyOf(expected.values()).get(random.nextInt(expected.size()));
    }
}
