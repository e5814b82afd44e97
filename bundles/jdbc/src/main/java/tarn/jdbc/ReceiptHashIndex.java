package tarn.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import tarn.api.store.Receipt;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;

/**
 * Finds the packs that may hold a hash. A key is 31 bits of the hash's checksum, followed by 32 of the pack's id. A row
 * for each key would outweigh the receipt, so a row of {@code tarn$receipt_hash} is a leaf with a range of a table's keys.
 */
final class ReceiptHashIndex {
    private static final int MAX_LEAF_KEYS = 128;
    private static final int MIN_LEAF_KEYS = 16;
    private static final int KEYS_PER_QUERY = 128;
    private static final int LEAVES_PER_PAGE = 256;
    private static final long PACK_ID_MASK = 0xFFFF_FFFFL;
    private static final String SELECT =
            "SELECT first_key, checksum, entries FROM tarn$receipt_hash WHERE table_name = ?";
    private static final String LEAF_OF =
            "(SELECT max(first_key) FROM tarn$receipt_hash WHERE table_name = ? AND first_key <= %s)";
    private static final String LEAVES_OF_KEYS = SELECT + " AND first_key IN (SELECT " + LEAF_OF.formatted("column1")
            + " FROM (VALUES (?)" + ", (?)".repeat(KEYS_PER_QUERY - 1) + ") AS wanted)";

    /** Also asks for an unpacked receipt, so that the usual answer, a new hash, takes one statement. */
    private static final String PROBE = SELECT + " AND first_key BETWEEN " + LEAF_OF.formatted("?") + " AND ?" + """
             UNION ALL SELECT -1, 0, NULL
            WHERE EXISTS (SELECT 1 FROM tarn$receipt WHERE table_name = ? AND hash = ? AND hash <> '0')""";

    private final SqlSession session;
    private final String table;

    private record Leaf(long firstKey, long[] keys) {}

    /** Where a hash may be. */
    record HashPlaces(boolean unpacked, List<Long> packIds) {
        boolean isNowhere() {
            return !unpacked && packIds.isEmpty();
        }
    }

    ReceiptHashIndex(SqlSession session, String table) {
        this.session = session;
        this.table = table;
    }

    static Set<Long> keysOf(long packId, List<Receipt.Change> receipts) {
        Set<Long> keys = new HashSet<>();
        for (Receipt.Change change : receipts) {
            if (!change.receipt().hash().equals("0")) {
                keys.add(firstKeyOf(change.receipt().hash()) | packId);
            }
        }
        return keys;
    }

    HashPlaces find(String hash) throws SQLException {
        long first = firstKeyOf(hash);
        long last = first | PACK_ID_MASK;
        boolean unpacked = false;
        List<Long> packIds = new ArrayList<>();
        for (Optional<Leaf> leaf : session.<Optional<Leaf>>queryList(
                PROBE,
                row -> row.getLong(1) == -1 ? Optional.empty() : Optional.of(read(row)),
                table,
                table,
                first,
                last,
                table,
                hash)) {
            unpacked |= leaf.isEmpty();
            for (long key : leaf.map(Leaf::keys).orElse(new long[0])) {
                if (key >= first && key <= last) {
                    packIds.add(key & PACK_ID_MASK);
                }
            }
        }
        return new HashPlaces(unpacked, packIds);
    }

    void update(Set<Long> added, Set<Long> removed) throws SQLException {
        long[] keys = Stream.concat(added.stream(), removed.stream())
                .mapToLong(Long::longValue)
                .sorted()
                .toArray();
        Set<Long> displaced = new HashSet<>();
        for (int from = 0; from < keys.length; from += KEYS_PER_QUERY) {
            update(Arrays.copyOfRange(keys, from, Math.min(keys.length, from + KEYS_PER_QUERY)), added, displaced);
        }
        displaced.removeAll(removed);
        if (!displaced.isEmpty()) {
            update(displaced, Set.of());
        }
    }

    /** The sum of all keys, which a check compares with that of the packs' keys. */
    long sumOfKeys() throws SQLException {
        long sum = 0;
        for (long after = -1; ; ) {
            List<Leaf> page = session.queryList(
                    SELECT + " AND first_key > ? ORDER BY first_key LIMIT ?",
                    this::read,
                    table,
                    after,
                    LEAVES_PER_PAGE);
            if (page.isEmpty() || page.get(page.size() - 1).firstKey() <= after) {
                return sum;
            }
            sum += page.stream()
                    .flatMapToLong(leaf -> Arrays.stream(leaf.keys()))
                    .sum();
            after = page.get(page.size() - 1).firstKey();
        }
    }

    SQLException mismatch() {
        return ChecksumTable.mismatch("the index of the hashes of table '" + table + "'");
    }

    /**
     * Adds the keys that are in {@code added}, and removes the others.
     *
     * @param displaced takes the keys of the leaves that became too small to keep
     */
    private void update(long[] keys, Set<Long> added, Set<Long> displaced) throws SQLException {
        Object[] arguments = new Object[2 + KEYS_PER_QUERY];
        Arrays.setAll(arguments, i -> i < 2 ? table : (Object) keys[Math.min(i - 2, keys.length - 1)]);
        NavigableMap<Long, long[]> leaves = new TreeMap<>();
        session.queryList(LEAVES_OF_KEYS, this::read, arguments)
                .forEach(leaf -> leaves.put(leaf.firstKey(), leaf.keys()));
        if (leaves.isEmpty()) {
            leaves.put(0L, new long[0]);
        } else if (leaves.firstKey() > keys[0]) {
            throw mismatch();
        }
        for (long key : keys) {
            Map.Entry<Long, long[]> leaf = Objects.requireNonNull(leaves.floorEntry(key));
            leaves.put(leaf.getKey(), change(leaf.getValue(), key, added.contains(key)));
        }
        List<Object[]> stored = new ArrayList<>();
        List<Object[]> deleted = new ArrayList<>();
        leaves.forEach((firstKey, all) -> {
            if (all.length < MIN_LEAF_KEYS && firstKey != 0) {
                deleted.add(new Object[] {table, firstKey});
                Arrays.stream(all).forEach(displaced::add);
                return;
            }
            int parts = all.length / (MAX_LEAF_KEYS + 1) + 1;
            for (int part = 0; part < parts; part++) {
                long[] own = Arrays.copyOfRange(all, all.length * part / parts, all.length * (part + 1) / parts);
                long first = part == 0 ? firstKey : own[0];
                byte[] entries = encode(first, own);
                stored.add(new Object[] {table, first, checksum(first, entries), entries});
            }
        });
        session.updateAll("DELETE FROM tarn$receipt_hash WHERE table_name = ? AND first_key = ?", deleted);
        session.updateAll("""
                INSERT INTO tarn$receipt_hash VALUES (?, ?, ?, ?)
                ON CONFLICT (table_name, first_key) DO UPDATE SET checksum = excluded.checksum, entries = excluded.entries
                """, stored);
    }

    private static long[] change(long[] keys, long key, boolean present) {
        int found = Arrays.binarySearch(keys, key);
        if ((found >= 0) == present) {
            return keys;
        }
        long[] changed = Arrays.copyOf(keys, keys.length + (present ? 1 : -1));
        if (present) {
            int at = -found - 1;
            System.arraycopy(keys, at, changed, at + 1, keys.length - at);
            changed[at] = key;
        } else {
            System.arraycopy(keys, found + 1, changed, found, changed.length - found);
        }
        return changed;
    }

    private static byte[] encode(long firstKey, long[] keys) {
        ByteWriter out = new ByteWriter();
        out.writeUnsigned(keys.length);
        long previous = firstKey >>> Integer.SIZE;
        for (long key : keys) {
            out.writeUnsigned((key >>> Integer.SIZE) - previous);
            out.writeUnsigned(key & PACK_ID_MASK);
            previous = key >>> Integer.SIZE;
        }
        return out.toArray();
    }

    private Leaf read(ResultSet row) throws SQLException {
        long firstKey = row.getLong(1);
        byte[] entries = Objects.requireNonNullElse(row.getBytes(3), new byte[0]);
        if (checksum(firstKey, entries) != row.getLong(2)) {
            throw mismatch();
        }
        ByteReader in = new ByteReader(entries, 0);
        long[] keys = new long[in.readCount()];
        long high = firstKey >>> Integer.SIZE;
        for (int i = 0; i < keys.length; i++) {
            high += in.readUnsigned();
            keys[i] = (high << Integer.SIZE) | in.readUnsigned();
        }
        return new Leaf(firstKey, keys);
    }

    private long checksum(long firstKey, byte[] entries) {
        return ChecksumTable.compute(table + " " + firstKey) ^ ChecksumTable.compute(entries);
    }

    private static long firstKeyOf(String hash) {
        return (ChecksumTable.compute(hash) >>> 1) << Integer.SIZE;
    }
}
