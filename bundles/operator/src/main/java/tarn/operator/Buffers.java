package tarn.operator;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.store.BatchId;
import tarn.api.store.Databases;
import tarn.api.store.Receipt;
import tarn.api.store.Segment;
import tarn.api.store.Write;
import tarn.columns.time.Timestamps;
import tarn.operator.TableDraft.Placed;

/**
 * One database's streaming buffers. A buffer is a batch that is still open: its rows are already stored, so a restart has
 * only to find the ones that are held back. One thread at a time may change them.
 */
final class Buffers {
    private final String dbms;
    private final Databases databases;
    private final Services services;
    private final Archive archive;
    private final Map<String, Buffer> byTable = new ConcurrentHashMap<>();
    private final Set<String> recovered = ConcurrentHashMap.newKeySet();

    private record Buffer(Receipt receipt, Original original) {}

    Buffers(String dbms, Services services) {
        this.dbms = dbms;
        this.services = services;
        this.databases = services.databases();

        this.archive = services.archive();
    }

    Optional<Receipt> peek(String table) {
        return Optional.ofNullable(byTable.get(table)).map(Buffer::receipt);
    }

    boolean anyDue(long now) {
        return byTable.values().stream().anyMatch(buffer -> due(buffer.receipt(), now));
    }

    /** The batch that a table's next streamed rows join, if one is open and still fit for them. */
    @Nullable
    Receipt openBatch(String table, int member, long lastRowId, long now) {
        recover(table, member, lastRowId);
        Receipt open = peek(table).orElse(null);
        if (open != null && (open.batch().member() != member || open.lastRowId() > lastRowId || due(open, now))) {
            seal(table);
            return null;
        }
        return open;
    }

    /** Takes note of a committed load, and sends its batch to the archive if that closed it. */
    void committed(Placed placed) {
        Receipt receipt = placed.receipt();
        Buffer buffer = placed.load().buffered() ? byTable.get(receipt.table()) : null;
        Original original = buffer == null ? archive.newOriginal(receipt) : buffer.original();
        if (placed.closesBatch()) {
            original.end(placed.load().batch().body());
            archive.add(dbms, receipt, original);
            if (buffer != null) {
                byTable.remove(receipt.table());
            }
        } else {
            original.add(placed.load().batch().body());
            byTable.put(receipt.table(), new Buffer(receipt, original));
        }
    }

    void sealDue(long now) {
        byTable.forEach((table, buffer) -> {
            if (due(buffer.receipt(), now)) {
                seal(table);
            }
        });
    }

    /** Seals every buffer, or all but those whose rows are held back. */
    void sealAll(boolean heldToo) {
        byTable.forEach((table, buffer) -> {
            if (heldToo || !Filing.held(buffer.receipt())) {
                seal(table);
            }
        });
    }

    /** Seals a table's buffer. A batch whose time is up shows by itself, so most seals write nothing. */
    void seal(String table) {
        Buffer buffer = byTable.get(table);
        if (buffer == null) {
            return;
        }
        Receipt receipt = buffer.receipt();
        if (receipt.number(Receipt.HELD_UNTIL) > Timestamps.now()
                && databases.receipt(dbms, receipt.batch()).isPresent()) {
            Write shown = replace(Filing.shown(receipt));
            services.share(
                    dbms,
                    List.of(new Segment(receipt.batch().member(), receipt.lastRowId(), receipt.lastRowId(), shown)));
        }
        byTable.remove(table);
        archive.add(dbms, receipt, buffer.original());
    }

    /** Opens again the held batch that an earlier run left in a table. */
    void recover(String table, int member, long lastRowId) {
        if (recovered.contains(table)) {
            return;
        }
        Optional<Receipt> held = databases.receiptsAfter(dbms, table, member, lastRowId - 1, 1).stream()
                .findFirst()
                .flatMap(last -> last.number(Filing.OPEN_BATCH) == 0
                        ? Optional.of(last)
                        : databases.receipt(dbms, new BatchId(member, last.number(Filing.OPEN_BATCH))))
                .filter(receipt -> receipt.number(Receipt.HELD_UNTIL) > Timestamps.now());
        recovered.add(table);
        held.ifPresent(receipt -> {
            archive.expect(dbms, receipt.batch().id());
            byTable.put(table, new Buffer(receipt, Original.lost()));
            try {
                replace(receipt);
            } catch (TarnException failure) {
                // The attempt alone hides the batch again, and the stored receipt says the same already.
            }
        });
    }

    private boolean due(Receipt open, long now) {
        return Filing.due(open, services.thresholds().of(dbms, open.table()), now);
    }

    private Write replace(Receipt receipt) {
        Write write = new Write(receipt.table(), Schema.EMPTY, Rows.of(List.of()), List.of(receipt), null);
        databases.write(dbms, List.of(write));
        return write;
    }
}
