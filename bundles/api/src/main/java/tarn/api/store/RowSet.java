package tarn.api.store;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;

/**
 * A set of one table's rows, each identified on every replica by its origin ({@code tsd_name}) and {@code row_id}. It
 * takes at most about a bit for each row of the table. Any number of threads may read a set that no longer changes.
 */
public final class RowSet {
    /** The columns that identify a row. */
    public static final List<Column> ID_COLUMNS = List.of(Column.TSD_NAME, Column.ROW_ID);

    private static final int PAGE_BITS = 14;
    private static final int PAGE_ROWS = 1 << PAGE_BITS;

    /** Shared by all pages that hold every row, and never changed. */
    private static final BitSet FULL = new BitSet();

    static {
        FULL.set(0, PAGE_ROWS);
    }

    /** By origin, the pages that hold any row. */
    private final Map<Integer, NavigableMap<Long, BitSet>> pages = new TreeMap<>();

    /** Reads {@link #text()}. */
    public static RowSet parse(String text) {
        RowSet set = new RowSet();
        try (DataInputStream in = new DataInputStream(new InflaterInputStream(
                new ByteArrayInputStream(Base64.getDecoder().decode(text))))) {
            for (int origins = in.readInt(); origins > 0; origins--) {
                int origin = in.readInt();
                long page = 0;
                for (int count = in.readInt(); count > 0; count--) {
                    page += in.readLong();
                    int length = in.readUnsignedShort();
                    set.addPage(origin, page, length == 0 ? FULL : BitSet.valueOf(in.readNBytes(length)));
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return set;
    }

    /** The set as a receipt's note holds it. */
    public String text() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes)))) {
            out.writeInt(pages.size());
            for (Map.Entry<Integer, NavigableMap<Long, BitSet>> origin : pages.entrySet()) {
                out.writeInt(origin.getKey());
                out.writeInt(origin.getValue().size());
                long previous = 0;
                for (Map.Entry<Long, BitSet> page : origin.getValue().entrySet()) {
                    byte[] bits = page.getValue().equals(FULL)
                            ? new byte[0]
                            : page.getValue().toByteArray();
                    out.writeLong(page.getKey() - previous);
                    out.writeShort(bits.length);
                    out.write(bits);
                    previous = page.getKey();
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    public void add(int origin, long rowId) {
        addRange(origin, rowId, rowId);
    }

    /** Adds an origin's rows from one {@code row_id} to another, both included. */
    public void addRange(int origin, long first, long last) {
        for (long page = first >> PAGE_BITS; first <= last && page <= last >> PAGE_BITS; page++) {
            long start = page << PAGE_BITS;
            int to = (int) Math.min(PAGE_ROWS, last - start + 1);
            NavigableMap<Long, BitSet> own = pages.computeIfAbsent(origin, key -> new TreeMap<>());
            BitSet bits = own.computeIfAbsent(page, key -> new BitSet());
            if (!isShared(bits)) {
                bits.set((int) Math.max(0, first - start), to);
                if (to == PAGE_ROWS && bits.equals(FULL)) {
                    own.put(page, FULL);
                }
            }
        }
    }

    /** Adds the rows of a block that has the {@link #ID_COLUMNS}. */
    public void addRowsOf(Block block) {
        int[] origins = originsOf(block);
        long[] rowIds = rowIdsOf(block);
        for (int from = 0, to; from < block.rows(); from = to) {
            to = from + 1;
            while (to < block.rows() && origins[to] == origins[from] && rowIds[to] == rowIds[to - 1] + 1) {
                to++;
            }
            addRange(origins[from], rowIds[from], rowIds[to - 1]);
        }
    }

    /** The scan whose blocks {@link #addIds} takes. */
    public static Fragment idsOf(String table, Expr condition) {
        List<Expr> ids = ID_COLUMNS.stream().map(Expr::column).toList();
        return new Fragment(table, condition, new Fragment.Select(ids, List.of(), Fragment.Select.ALL));
    }

    /** Adds the rows of a block that has just the {@link #ID_COLUMNS}, under any names. */
    public void addIds(Block block) {
        addRowsOf(new Block(block.rows(), ID_COLUMNS.stream().map(Column::name).toList(), block.vectors()));
    }

    public void addAll(RowSet other) {
        other.pages.forEach((origin, own) -> own.forEach((page, bits) -> addPage(origin, page, bits)));
    }

    /** The rows of this set that are not in another. */
    public RowSet without(RowSet other) {
        RowSet rest = new RowSet();
        pages.forEach((origin, own) -> own.forEach((page, bits) -> {
            BitSet left = (BitSet) bits.clone();
            left.andNot(other.pagesOf(origin).getOrDefault(page, new BitSet()));
            rest.addPage(origin, page, left);
        }));
        return rest;
    }

    public boolean contains(int origin, long rowId) {
        BitSet bits = pagesOf(origin).get(rowId >> PAGE_BITS);
        return bits != null && bits.get((int) rowId & (PAGE_ROWS - 1));
    }

    /** The positions, in a block that has the {@link #ID_COLUMNS}, of the rows that are in this set. */
    public BitSet positionsIn(Block block) {
        int[] origins = originsOf(block);
        long[] rowIds = rowIdsOf(block);
        BitSet positions = new BitSet();
        BitSet bits = null;
        for (int row = 0; row < block.rows(); row++) {
            long page = rowIds[row] >> PAGE_BITS;
            if (row == 0 || origins[row] != origins[row - 1] || page != rowIds[row - 1] >> PAGE_BITS) {
                bits = pagesOf(origins[row]).get(page);
            }
            if (bits != null && bits.get((int) rowIds[row] & (PAGE_ROWS - 1))) {
                positions.set(row);
            }
        }
        return positions;
    }

    /** The rows of a block that has the {@link #ID_COLUMNS} which are not in this set, as their positions. */
    public int[] positionsOutside(Block block) {
        BitSet positions = positionsIn(block);
        positions.flip(0, block.rows());
        return positions.stream().toArray();
    }

    public Set<Integer> origins() {
        return Collections.unmodifiableSet(pages.keySet());
    }

    /** An origin's least {@code row_id} in the set that is not below {@code from}; -1 if there is none. */
    public long next(int origin, long from) {
        for (Map.Entry<Long, BitSet> page :
                pagesOf(origin).tailMap(from >> PAGE_BITS, true).entrySet()) {
            long start = page.getKey() << PAGE_BITS;
            int bit = page.getValue().nextSetBit((int) Math.max(0, from - start));
            if (bit >= 0) {
                return start + bit;
            }
        }
        return -1;
    }

    /** Which of an origin's rows from one {@code row_id} to another are in the set. Bit 0 stands for the first. */
    public BitSet bits(int origin, long first, long last) {
        BitSet found = new BitSet();
        pagesOf(origin)
                .subMap(first >> PAGE_BITS, true, last >> PAGE_BITS, true)
                .forEach((page, bits) -> {
                    long offset = (page << PAGE_BITS) - first;
                    for (int from = bits.nextSetBit((int) Math.max(0, -offset)), to;
                            from >= 0;
                            from = bits.nextSetBit(to)) {
                        to = bits.nextClearBit(from);
                        found.set((int) (offset + from), (int) (offset + to));
                    }
                });
        return found.get(0, Math.toIntExact(last - first + 1));
    }

    /** Whether any origin has a row from one {@code row_id} to another, both included. */
    public boolean intersects(long first, long last) {
        return origins().stream().mapToLong(origin -> next(origin, first)).anyMatch(id -> id >= 0 && id <= last);
    }

    /** For each origin, the greatest {@code row_id} in the set. */
    public Map<Integer, Long> lastRowIds() {
        Map<Integer, Long> last = new HashMap<>();
        pages.forEach((origin, own) -> last.put(
                origin,
                (own.lastKey() << PAGE_BITS) + own.lastEntry().getValue().length() - 1));
        return last;
    }

    /** A condition that holds for every row of the set, and for those between them. */
    public Expr bounds() {
        List<Expr> spans = new ArrayList<>();
        lastRowIds().forEach((origin, last) -> spans.add(HighWaterMarks.rowsOf(origin, next(origin, 0) - 1, last)));
        return HighWaterMarks.anyOf(spans);
    }

    public long count() {
        return pages.values().stream()
                .flatMap(own -> own.values().stream())
                .mapToLong(BitSet::cardinality)
                .sum();
    }

    public boolean isEmpty() {
        return pages.isEmpty();
    }

    /** The origin of each row of a block. */
    public static int[] originsOf(Block block) {
        Vector.Texts names = (Vector.Texts) Objects.requireNonNull(block.find(Column.TSD_NAME.name()));
        int[] byCode =
                Arrays.stream(names.dictionary()).mapToInt(Integer::parseInt).toArray();
        int[] origins = new int[block.rows()];
        Arrays.setAll(origins, row -> byCode[names.codes()[row]]);
        return origins;
    }

    /** The {@code row_id} of each row of a block. The array may be longer than the block. */
    public static long[] rowIdsOf(Block block) {
        return ((Vector.Longs) Objects.requireNonNull(block.find(Column.ROW_ID.name()))).values();
    }

    private NavigableMap<Long, BitSet> pagesOf(int origin) {
        return pages.getOrDefault(origin, Collections.emptyNavigableMap());
    }

    private void addPage(int origin, long page, BitSet added) {
        if (!added.isEmpty()) {
            BitSet bits = (BitSet) added.clone();
            bits.or(pagesOf(origin).getOrDefault(page, added));
            pages.computeIfAbsent(origin, key -> new TreeMap<>()).put(page, bits.equals(FULL) ? FULL : bits);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private static boolean isShared(BitSet bits) {
        return bits == FULL;
    }
}
