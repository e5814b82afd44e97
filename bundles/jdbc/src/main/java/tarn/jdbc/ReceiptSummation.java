package tarn.jdbc;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tarn.api.store.Receipt;

/** Sums up a member's receipts for a table, past a row and in a range of times. Only a pack that these cut is decoded. */
final class ReceiptSummation {
    private static final int HEADERS_PER_PAGE = 1_000;
    private static final String UNPACKED = """
            SELECT count(*), sum(row_count), min(batch), max(batch), min(file_time), max(file_time) FROM tarn$receipt
            WHERE table_name = ? AND member = ? AND last_row_id > ? AND file_time BETWEEN ? AND ?
            """;

    private final String table;
    private final int member;
    private final long afterRowId;
    private final long fromMicros;
    private final long toMicros;
    private Receipt.@Nullable Totals total;

    ReceiptSummation(String table, int member, long afterRowId, long fromMicros, long toMicros) {
        this.table = table;
        this.member = member;
        this.afterRowId = afterRowId;
        this.fromMicros = fromMicros;
        this.toMicros = toMicros;
    }

    Optional<Receipt.Totals> run(SqlSession session) throws SQLException {
        total = session.queryFirst(
                        UNPACKED,
                        row -> ReceiptPackHeader.readTotals(row, 1),
                        table,
                        member,
                        afterRowId,
                        fromMicros,
                        toMicros)
                .filter(unpacked -> unpacked.batches() > 0)
                .orElse(null);
        ReceiptPackTable packs = new ReceiptPackTable(session);
        for (long after = afterRowId; session.hasReceiptPacks(); ) {
            List<ReceiptPackHeader> page = packs.headersAfter(table, member, after, HEADERS_PER_PAGE);
            if (page.isEmpty() || page.get(page.size() - 1).lastRowId() <= after) {
                break;
            }
            for (ReceiptPackHeader pack : page) {
                if (!addIfInside(pack.firstRowId(), pack.totals())
                        && pack.totals().lastMicros() >= fromMicros
                        && pack.totals().firstMicros() <= toMicros) {
                    packs.read(pack.id())
                            .forEach(
                                    each -> addIfInside(each.receipt().lastRowId(), Receipt.Totals.of(each.receipt())));
                }
            }
            after = page.get(page.size() - 1).lastRowId();
        }
        return Optional.ofNullable(total);
    }

    private boolean addIfInside(long firstRowId, Receipt.Totals part) {
        boolean inside = firstRowId > afterRowId && part.firstMicros() >= fromMicros && part.lastMicros() <= toMicros;
        if (inside) {
            total = total == null ? part : total.plus(part);
        }
        return inside;
    }
}
