package tarn.operator;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.Column;
import tarn.api.load.Intake;
import tarn.api.node.ErrorLog;
import tarn.api.node.WorkDirectory;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.store.Holdings;
import tarn.api.store.MissingRows;
import tarn.api.store.Receipt;

/**
 * Restores one database's missing rows from this node's own copies. They get their old {@code tsd_name}, {@code tsd_id}
 * and {@code row_id}, and are appended as a replica's are, so no row comes twice whichever source is first.
 */
final class RowSearch {
    /** The copies are listed this many at a time, the lowest rows first, which bounds the memory. */
    private static final int PAGE = 5_000;

    private final String dbms;
    private final Services services;
    private final Intake intake;
    private final ErrorLog errors;
    private final boolean skipGaps;

    /** Of two copies that begin at one row, the one that was listed later is the more exact. */
    private record Listed(RestorableRows rows, long order) {
        static final Comparator<Listed> FIRST_NEEDED = Comparator.comparing(
                        (Listed each) -> each.rows().table())
                .thenComparingInt(each -> each.rows().origin())
                .thenComparingLong(each -> each.rows().after())
                .thenComparingLong(each -> -each.order());
    }

    /** @param skipGaps whether to go on past rows that have no copy here, which no replica can bring afterwards */
    RowSearch(String dbms, Services services, Intake intake, ErrorLog errors, boolean skipGaps) {
        this.dbms = dbms;
        this.services = services;
        this.intake = intake;
        this.errors = errors;
        this.skipGaps = skipGaps;
    }

    void run() throws IOException {
        services.archive().sweepFromNow(dbms);
        Map<String, Long> restored = new TreeMap<>();
        try (ArchiveReader archive = new ArchiveReader(dbms, services.archive().index(), intake)) {
            Listed last = null;
            do {
                Map<List<Object>, MissingRows> missing = missing();
                List<Listed> page = list(archive, missing, last);
                Map<List<Object>, List<RestorableRows>> bySeries = page.stream()
                        .map(Listed::rows)
                        .collect(Collectors.groupingBy(
                                rows -> series(rows.receipts().get(0))));
                for (Map.Entry<List<Object>, List<RestorableRows>> copies : bySeries.entrySet()) {
                    MissingRows wanted = Objects.requireNonNull(missing.get(copies.getKey()));
                    restored.merge(wanted.table(), restore(wanted, copies.getValue()), Long::sum);
                }
                last = page.size() < PAGE ? null : page.get(PAGE - 1);
            } while (last != null);
        } finally {
            services.archive().sweepAgain(dbms);
            restored.values().removeIf(rows -> rows == 0);
            restored.forEach((table, rows) ->
                    errors.add("Restored %d missing rows of %s.%s from the archive.".formatted(rows, dbms, table)));
        }
    }

    private Map<List<Object>, MissingRows> missing() {
        return services.records().missing(dbms).stream()
                .collect(Collectors.toMap(rows -> List.of(rows.table(), rows.origin()), rows -> rows));
    }

    private static List<Object> series(Receipt receipt) {
        return List.of(receipt.table(), receipt.batch().member());
    }

    /** The next copies that have missing rows. */
    private List<Listed> list(ArchiveReader archive, Map<List<Object>, MissingRows> missing, @Nullable Listed last)
            throws IOException {
        NavigableSet<Listed> page = new TreeSet<>(Listed.FIRST_NEEDED);
        AtomicLong order = new AtomicLong();
        Consumer<RestorableRows> offer = rows -> {
            Listed listed = new Listed(rows, order.incrementAndGet());
            MissingRows wanted = missing.get(series(rows.receipts().get(0)));
            if (wanted != null
                    && rows.upTo() > wanted.after()
                    && rows.after() < wanted.upTo()
                    && (last == null || Listed.FIRST_NEEDED.compare(listed, last) > 0)) {
                page.add(listed);
            }
            if (page.size() > PAGE) {
                page.pollLast();
            }
        };
        archive.list(offer);
        services.recent().read(dbms, offer);
        return List.copyOf(page);
    }

    private long restore(MissingRows missing, List<RestorableRows> copies) throws IOException {
        if (stillStored(missing)) {
            return 0;
        }
        Path file = services.archive()
                .index()
                .home()
                .directory(WorkDirectory.TEMPORARY)
                .resolve("restored.part");
        try (RestoredSegment segment = new RestoredSegment(dbms, missing, services, file)) {
            for (RestorableRows rows : copies) {
                if (rows.upTo() > segment.reached() && (skipGaps || rows.after() <= segment.reached())) {
                    segment.add(rows);
                }
            }
            segment.commit();
            return segment.restored();
        }
    }

    /** Whether only receipts are missing, as after damage to their index. Restoring would then double the rows. */
    private boolean stillStored(MissingRows missing) {
        Fragment.Select first = new Fragment.Select(List.of(Expr.column(Column.ROW_ID)), List.of(), 1);
        Expr wanted = Holdings.rowsOf(missing.origin(), missing.after(), missing.upTo());
        AtomicLong found = new AtomicLong();
        services.databases()
                .scanStored(
                        dbms,
                        new Fragment(missing.table(), wanted, first),
                        new Cancellation(),
                        block -> found.addAndGet(block.rows()) == 0);
        return found.get() > 0;
    }
}
