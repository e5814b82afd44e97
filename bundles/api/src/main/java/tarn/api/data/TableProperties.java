package tarn.api.data;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a table records besides its columns. Stores, replicas and the ledger keep the entries without reading them. A
 * merge never changes an entry that is set, unless it is one of the {@link TableSettings}.
 */
public record TableProperties(Map<String, String> entries) {
    public static final TableProperties NONE = new TableProperties(Map.of());

    /** Follows a column's name in its companion's. */
    public static final String COMPANION_SUFFIX = "_text";

    private static final String TIME_COLUMN = "time_column";
    private static final String COMPANION_PREFIX = "companion.";
    private static final String LARGE_INTEGERS_PREFIX = "large_integers.";

    public TableProperties {
        entries = Map.copyOf(entries);
    }

    /** The time column that was chosen when the table was created. Empty for a table that 0.2.0 created. */
    public Optional<String> timeColumn() {
        return Optional.ofNullable(entries.get(TIME_COLUMN));
    }

    public TableProperties withTimeColumn(String column) {
        return with(TIME_COLUMN, column);
    }

    /** These entries, with the other's time column, or with none if it records none. */
    public TableProperties withTimeColumnOf(TableProperties other) {
        if (timeColumn().equals(other.timeColumn())) {
            return this;
        }
        Map<String, String> changed = new HashMap<>(entries);
        changed.compute(TIME_COLUMN, (key, own) -> other.entries.get(key));
        return new TableProperties(changed);
    }

    /** The text column that keeps the values which a column's type cannot hold. Empty until there has been one. */
    public Optional<String> companionOf(String column) {
        return Optional.ofNullable(entries.get(COMPANION_PREFIX + column));
    }

    /** The companion of each column that has one. */
    public Map<String, String> companions() {
        Map<String, String> companions = new TreeMap<>();
        entries.forEach((key, value) -> {
            if (key.startsWith(COMPANION_PREFIX)) {
                companions.put(key.substring(COMPANION_PREFIX.length()), value);
            }
        });
        return companions;
    }

    public TableProperties withCompanion(String column, String companion) {
        return with(COMPANION_PREFIX + column, companion);
    }

    /** Whether an integer column holds a value that no float equals, so that it must not widen to float. */
    public boolean hasLargeIntegers(String column) {
        return entries.containsKey(LARGE_INTEGERS_PREFIX + column);
    }

    public TableProperties withLargeIntegers(String column) {
        return with(LARGE_INTEGERS_PREFIX + column, "true");
    }

    /** These entries, and a mark for each of a block's integer columns that holds a value which no float equals. */
    public TableProperties withLargeIntegersOf(Block block) {
        TableProperties marked = this;
        for (int i = 0; i < block.names().size(); i++) {
            Vector vector = block.vectors().get(i);
            if (vector.type() == ColumnType.INT && !allFitFloat(((Vector.Longs) vector).values(), block.rows())) {
                marked = marked.withLargeIntegers(block.names().get(i));
            }
        }
        return marked;
    }

    /** Whether some float equals an integer. */
    public static boolean fitsFloat(long value) {
        // The cast back saturates, which would hide that the greatest long rounds up.
        return (long) (double) value == value && value != Long.MAX_VALUE;
    }

    private static boolean allFitFloat(long[] values, int count) {
        for (int i = 0; i < count; i++) {
            if (!fitsFloat(values[i])) {
                return false;
            }
        }
        return true;
    }

    /** A setting's value; empty if it was never set, or was reset. */
    public Optional<String> setting(String name) {
        String shared = entries.get(TableSettings.SHARED_PREFIX + name);
        String local = entries.get(TableSettings.LOCAL_PREFIX + name);
        String latest = shared == null ? local : local == null ? shared : TableSettings.later(shared, local);
        return Optional.ofNullable(latest).map(TableSettings::valueOf).filter(value -> !value.isEmpty());
    }

    /**
     * These entries with a setting, unless a later one is there.
     *
     * @param value empty to reset it
     * @param local whether it is for this cluster alone
     */
    public TableProperties withSetting(String name, String value, ChangeStamp stamp, boolean local) {
        return with((local ? TableSettings.LOCAL_PREFIX : TableSettings.SHARED_PREFIX) + name, stamp + " " + value);
    }

    /** The greatest counter among the stamps; 0 if there are none. */
    public long lastCounter() {
        return entries.entrySet().stream()
                .filter(entry -> TableSettings.isSetting(entry.getKey()))
                .mapToLong(entry -> TableSettings.stampOf(entry.getValue()).counter())
                .max()
                .orElse(0);
    }

    /** The columns of the primary key; none if the table has no key. */
    public List<String> primaryKey() {
        return setting(TableSettings.PRIMARY_KEY)
                .map(names -> List.of(names.split(",", -1)))
                .orElse(List.of());
    }

    /** These entries and the other's new ones, with the later of each setting. */
    public TableProperties merge(TableProperties other) {
        if (entries.entrySet().containsAll(other.entries.entrySet())) {
            return this;
        }
        Map<String, String> merged = new TreeMap<>(entries);
        other.entries.forEach((key, value) -> merged.merge(
                key, value, (own, offered) -> TableSettings.isSetting(key) ? TableSettings.later(own, offered) : own));
        return new TableProperties(merged);
    }

    private TableProperties with(String key, String value) {
        return merge(new TableProperties(Map.of(key, value)));
    }
}
