package tarn.api.data;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a table records besides its columns. Stores, replicas and the ledger keep the entries without reading them. A
 * merge never changes an entry that is set, unless it is one of the {@link TableSettings} or the {@link ColumnHistory}.
 */
public record TableProperties(Map<String, String> entries) {
    public static final TableProperties NONE = new TableProperties(Map.of());

    /** Follows a column's name in its companion's. */
    public static final String COMPANION_SUFFIX = "_text";

    private static final String TIME_COLUMN = "time_column";
    private static final String ALTERATIONS = "alterations";
    private static final String GENERATION = "generation";
    private static final List<String> TIME_COLUMN_SETTINGS = List.of(
            TableSettings.SHARED_PREFIX + TableSettings.TIME_COLUMN,
            TableSettings.LOCAL_PREFIX + TableSettings.TIME_COLUMN);
    private static final String COMPANION_IDENTITY = "#text";
    private static final String COMPANION_PREFIX = "companion.";
    private static final String LARGE_INTEGERS_PREFIX = "large_integers.";

    public TableProperties {
        entries = Map.copyOf(entries);
    }

    /** The time column that ALTER TABLE set, or else the one chosen at birth. A table of 0.2.0 may have neither. */
    public Optional<String> timeColumn() {
        Optional<String> set = storedSetting(TableSettings.TIME_COLUMN);
        if (!hasAlterations()) {
            return set.or(this::birthTimeColumn);
        }
        ColumnHistory history = history();
        return set.flatMap(history::nameOfTimes)
                .or(() -> birthTimeColumn()
                        .map(born -> history.nameOfTimes(born).orElse(Column.INSERT_TIMESTAMP.name())));
    }

    /** The identity of the time column that was chosen when the table was created. Empty if 0.2.0 created it. */
    public Optional<String> birthTimeColumn() {
        return Optional.ofNullable(entries.get(TIME_COLUMN));
    }

    /** These entries with a time column at birth, unless they have one. */
    public TableProperties withTimeColumn(String column) {
        return with(TIME_COLUMN, identity(column));
    }

    /** These entries, with the other's time column at birth, or with none if it records none. */
    public TableProperties withTimeColumnOf(TableProperties other) {
        if (birthTimeColumn().equals(other.birthTimeColumn())) {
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
        Optional<String> stored = storedSetting(name);
        if (stored.isEmpty() || !hasAlterations() || !TableSettings.namesColumns(name)) {
            return stored;
        }
        ColumnHistory history = history();
        List<Optional<String>> columns =
                Stream.of(stored.get().split(",", -1)).map(history::nameOf).toList();
        // What is left of a key that lost a column would match rows that differ.
        return columns.contains(Optional.<String>empty())
                ? Optional.empty()
                : Optional.of(columns.stream().map(Optional::orElseThrow).collect(Collectors.joining(",")));
    }

    /** The column whose companion a column is; empty if it is none. */
    public Optional<String> ownerOf(String companion) {
        return companions().entrySet().stream()
                .filter(entry -> entry.getValue().equals(companion))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /** Whether a setting was ever set, even if it has been reset since. */
    public boolean hasSetting(String name) {
        return entries.containsKey(TableSettings.SHARED_PREFIX + name)
                || entries.containsKey(TableSettings.LOCAL_PREFIX + name);
    }

    public TableProperties withoutSetting(String name) {
        return only(key ->
                !key.equals(TableSettings.SHARED_PREFIX + name) && !key.equals(TableSettings.LOCAL_PREFIX + name));
    }

    /** The values of the settings whose names begin with a prefix, by the rest of their names. */
    public Map<String, String> settings(String prefix) {
        Map<String, String> found = new TreeMap<>();
        for (String key : entries.keySet()) {
            if (TableSettings.isSetting(key) && key.startsWith(prefix, key.indexOf('.') + 1)) {
                String name = key.substring(key.indexOf('.') + 1);
                setting(name).ifPresent(value -> found.put(name.substring(prefix.length()), value));
            }
        }
        return found;
    }

    /** The stamp of the change that last set or reset a setting. */
    public Optional<ChangeStamp> settingStamp(String name) {
        return latestEntry(name).map(TableSettings::stampOf);
    }

    private Optional<String> storedSetting(String name) {
        return latestEntry(name).map(TableSettings::valueOf).filter(value -> !value.isEmpty());
    }

    private Optional<String> latestEntry(String name) {
        String shared = entries.get(TableSettings.SHARED_PREFIX + name);
        String local = entries.get(TableSettings.LOCAL_PREFIX + name);
        return Optional.ofNullable(
                shared == null ? local : local == null ? shared : TableSettings.later(shared, local));
    }

    /**
     * These entries with a setting, unless a later one is there.
     *
     * @param value empty to reset it
     * @param local whether it is for this cluster alone
     */
    public TableProperties withSetting(String name, String value, ChangeStamp stamp, boolean local) {
        String stored = TableSettings.namesColumns(name) && !value.isEmpty()
                ? Stream.of(value.split(",", -1)).map(this::identity).collect(Collectors.joining(","))
                : value;
        return with((local ? TableSettings.LOCAL_PREFIX : TableSettings.SHARED_PREFIX) + name, stamp + " " + stored);
    }

    /** These entries without the settings that are for one cluster alone. */
    public TableProperties withoutLocalSettings() {
        return only(key -> !key.startsWith(TableSettings.LOCAL_PREFIX));
    }

    /**
     * Tells a table from the earlier ones of its name, which the network has dropped and which have lower numbers.
     * Alterations and settings hold only in the generation that they were made in.
     */
    public int generation() {
        String generation = entries.get(GENERATION);
        return generation == null ? 0 : Integer.parseInt(generation);
    }

    /** These entries as a later generation takes them: about the columns as they are now, with nothing decided. */
    public TableProperties inGeneration(int generation) {
        if (generation <= generation()) {
            return this;
        }
        TableProperties marks = columnMarks();
        return timeColumn().map(marks::withTimeColumn).orElse(marks).declaredIn(generation);
    }

    /** These entries, settings and all, for a table that is being declared in a generation. */
    public TableProperties declaredIn(int generation) {
        return generation <= generation()
                ? this
                : only(key -> !key.equals(GENERATION)).with(GENERATION, Integer.toString(generation));
    }

    /** The alterations and the settings that hold in every cluster, and their generation. */
    public TableProperties sharedChanges() {
        return only(key ->
                key.equals(ALTERATIONS) || key.equals(GENERATION) || key.startsWith(TableSettings.SHARED_PREFIX));
    }

    /** Whether every stamp and alteration can be read. Those from a user's policy may be anything. */
    public boolean isWellFormed() {
        try {
            // A counter near the greatest long would leave none for later changes.
            return lastCounter() < Long.MAX_VALUE / 2
                    && generation() >= 0
                    && generation() < Integer.MAX_VALUE / 2
                    && history().isWellFormed();
        } catch (IllegalArgumentException malformed) {
            return false;
        }
    }

    public boolean hasAlterations() {
        return entries.containsKey(ALTERATIONS);
    }

    /** Whether column names and types mean the same under both. Fast enough to ask for every write. */
    public boolean hasSameHistory(TableProperties other) {
        return Objects.equals(entries.get(ALTERATIONS), other.entries.get(ALTERATIONS))
                && (!hasAlterations() || generation() == other.generation());
    }

    public boolean lacksAlterationsOf(TableProperties other) {
        if (!other.hasAlterations() || hasSameHistory(other)) {
            return false;
        }
        return generation() == other.generation()
                ? !history().includes(other.history())
                : generation() < other.generation();
    }

    /** These entries with another's choice of time column, if that is later. */
    public TableProperties withTimeColumnSettingOf(TableProperties other) {
        TableProperties merged = this;
        for (String key : TIME_COLUMN_SETTINGS) {
            String offered = other.entries.get(key);
            merged = offered == null || offered.equals(entries.get(key)) ? merged : merged.with(key, offered);
        }
        return merged;
    }

    public ColumnHistory history() {
        return ColumnHistory.parse(entries.getOrDefault(ALTERATIONS, ""));
    }

    /** Only adds the alterations. {@link Schema#under} also applies them. */
    TableProperties withHistory(ColumnHistory history) {
        return history.equals(ColumnHistory.EMPTY) ? this : with(ALTERATIONS, history.toString());
    }

    /** As {@link ColumnHistory#identity}. A companion's is made from its column's, which it follows. */
    public String identity(String column) {
        for (Map.Entry<String, String> companion : companions().entrySet()) {
            if (companion.getValue().equals(column)) {
                return history().identity(companion.getKey()) + COMPANION_IDENTITY;
            }
        }
        return hasAlterations() ? history().identity(column) : column;
    }

    /** The name that the column with an {@link #identity} has now; empty if it is gone. */
    public Optional<String> nameOf(String identity) {
        return identity.endsWith(COMPANION_IDENTITY)
                ? history().nameOf(identity.replace(COMPANION_IDENTITY, "")).flatMap(this::companionOf)
                : history().nameOf(identity);
    }

    /** The columns that have a companion or large integers. */
    List<String> markedColumns() {
        return entries.keySet().stream()
                .filter(TableProperties::isColumnMark)
                .map(key -> key.substring(key.indexOf('.') + 1))
                .sorted()
                .toList();
    }

    /** The companions and the marks of large integers. */
    public TableProperties columnMarks() {
        return only(TableProperties::isColumnMark);
    }

    TableProperties withoutColumnMarks() {
        return only(key -> !isColumnMark(key));
    }

    private static boolean isColumnMark(String key) {
        return key.startsWith(COMPANION_PREFIX) || key.startsWith(LARGE_INTEGERS_PREFIX);
    }

    private TableProperties only(Predicate<String> wanted) {
        Map<String, String> kept = new HashMap<>(entries);
        return kept.keySet().removeIf(wanted.negate()) ? new TableProperties(kept) : this;
    }

    /** The greatest counter among the stamps; 0 if there are none. */
    public long lastCounter() {
        return entries.entrySet().stream()
                .filter(entry -> TableSettings.isSetting(entry.getKey()))
                .mapToLong(entry -> TableSettings.stampOf(entry.getValue()).counter())
                .reduce(history().lastCounter(), Math::max);
    }

    /** The columns of the primary key; none if the table has no key. */
    public List<String> primaryKey() {
        return setting(TableSettings.PRIMARY_KEY)
                .map(names -> List.of(names.split(",", -1)))
                .orElse(List.of());
    }

    /**
     * These entries and the other's new ones, with the later of each setting. It renames nothing: where the histories
     * may differ, use {@link Schema#merge}.
     */
    public TableProperties merge(TableProperties other) {
        if (entries.equals(other.entries)) {
            return this;
        }
        return inGeneration(other.generation()).withEntriesOf(other.inGeneration(generation()));
    }

    private TableProperties withEntriesOf(TableProperties other) {
        if (entries.entrySet().containsAll(other.entries.entrySet())) {
            return this;
        }
        Map<String, String> merged = new TreeMap<>(entries);
        other.entries.forEach(
                (key, value) -> merged.merge(key, value, (own, offered) -> mergeEntry(key, own, offered)));
        return new TableProperties(merged);
    }

    private static String mergeEntry(String key, String own, String offered) {
        if (key.equals(ALTERATIONS)) {
            return ColumnHistory.parse(own).merge(ColumnHistory.parse(offered)).toString();
        }
        return TableSettings.isSetting(key) ? TableSettings.later(own, offered) : own;
    }

    private TableProperties with(String key, String value) {
        return withEntriesOf(new TableProperties(Map.of(key, value)));
    }
}
