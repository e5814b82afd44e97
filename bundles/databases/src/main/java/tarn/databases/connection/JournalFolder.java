package tarn.databases.connection;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tarn.api.change.RowChange;
import tarn.api.store.Receipt;
import tarn.columns.time.Timestamps;
import tarn.kit.io.ChecksummedLog;

/** Writes a shorter journal, in which each run of an origin's changes without values is one entry. */
final class JournalFolder {
    /** A change can be found by its id for this long, so it keeps its receipt. */
    private static final long ID_LIFE_MICROS = 30 * Timestamps.DAY;

    private static final String NO_ID = "0";

    /** Runs are merged in steps, so that few receipts are in memory. */
    private static final int STEP = 256;

    private final ChecksummedLog out;
    private final Map<Integer, List<JournalEntry>> runs = new TreeMap<>();

    JournalFolder(ChecksummedLog out) {
        this.out = out;
    }

    void add(JournalEntry entry) throws IOException {
        Receipt receipt = entry.receipt();
        List<JournalEntry> run = runs.getOrDefault(entry.member(), List.of());
        boolean kept = entry.valueBytes() > 0
                || (!receipt.hash().equals(NO_ID) && Timestamps.now() - receipt.fileTimeMicros() < ID_LIFE_MICROS);
        // An entry that was lost must stay a gap.
        if (kept || (!run.isEmpty() && entry.after() > run.get(run.size() - 1).position())) {
            finish();
        }
        if (kept) {
            out.append(entry.encode());
            return;
        }
        runs.computeIfAbsent(entry.member(), member -> new ArrayList<>()).add(entry);
        runs.replaceAll((member, entries) -> entries.size() < STEP ? entries : new ArrayList<>(List.of(fold(entries))));
    }

    void finish() throws IOException {
        for (List<JournalEntry> run : runs.values()) {
            out.append(fold(run).encode());
        }
        runs.clear();
    }

    private static JournalEntry fold(List<JournalEntry> run) {
        JournalEntry last = run.get(run.size() - 1);
        Receipt end = last.receipt();
        Receipt folded = RowChange.of(run.stream().map(JournalEntry::receipt).toList())
                .toReceipt(end.batch().id(), end.table(), NO_ID, end.fileTimeMicros(), end.lastRowId());
        return JournalEntry.withoutValues(folded, run.get(0).after(), last.schema());
    }
}
