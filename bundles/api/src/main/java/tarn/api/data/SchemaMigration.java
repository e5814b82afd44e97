package tarn.api.data;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Brings a schema to a later {@link ColumnHistory}, and tells where each column's values then come from. It does not
 * see the rows, so it adds no companion for the values that a new type cannot hold.
 */
public final class SchemaMigration {
    private final Schema from;
    private final Schema other;
    private final ColumnHistory before;
    private final ColumnHistory after;
    private final Map<String, List<Source>> sources = new LinkedHashMap<>();
    private final Set<String> takenNames = new HashSet<>();
    private final Schema schema;

    /**
     * An old column whose values go into a new one.
     *
     * @param conversions what its values go through, in order
     */
    public record Source(String name, @Nullable String companion, List<Alteration> conversions) {
        /** The type that its values end up with. */
        public ColumnType typeAfter(ColumnType stored) {
            return conversions.stream()
                    .filter(step -> step.kind() == Alteration.Kind.TYPE)
                    .map(Alteration::type)
                    .reduce(stored, (earlier, later) -> later);
        }

        public boolean isRetyped() {
            return conversions.stream().anyMatch(step -> step.kind() == Alteration.Kind.TYPE);
        }

        /** A column of text holds every value itself. */
        public boolean keepsCompanion() {
            return companion != null
                    && conversions.stream()
                            .noneMatch(step -> step.kind() == Alteration.Kind.CLEAR
                                    || step.type().text());
        }
    }

    /** Migrates to the merged history of two schemas. Companions get names that suit both. */
    public SchemaMigration(Schema earlier, Schema later) {
        this.from = earlier.inGenerationOf(later);
        this.other = later.inGenerationOf(earlier);
        this.before = from.properties().history();
        ColumnHistory others = other.properties().history();
        this.after = before.merge(others);
        for (String name : ordinaryColumns(from)) {
            String identity = before.identity(name);
            String companion = from.properties().companionOf(name).orElse(null);
            after.nameOf(identity)
                    .ifPresent(now -> sources.computeIfAbsent(now, missing -> new ArrayList<>())
                            .add(new Source(name, companion, after.conversionsSince(before, identity))));
        }
        // Where columns meet, the one that was given the name comes first.
        sources.forEach((name, list) -> list.sort(Comparator.comparing(
                        (Source source) -> !before.identity(source.name()).equals(after.identity(name)))
                .thenComparing(Source::name)));
        takenNames.addAll(sources.keySet());
        ordinaryColumns(other)
                .forEach(name -> after.nameOf(others.identity(name)).ifPresent(takenNames::add));
        this.schema = migrate(migrateProperties());
    }

    public Schema schema() {
        return schema;
    }

    /** The old columns of each new one that is no companion. There are several if columns came to have one name. */
    public Map<String, List<Source>> sources() {
        return Collections.unmodifiableMap(sources);
    }

    /** The name that a new column's companion has, or would get. */
    public String companionName(String column) {
        Optional<String> agreed =
                other.properties().history().equals(after) ? other.properties().companionOf(column) : Optional.empty();
        String name = agreed.or(() -> sources.getOrDefault(column, List.of()).stream()
                        .filter(source -> source.name().equals(column))
                        .map(Source::companion)
                        .filter(Objects::nonNull)
                        .findFirst())
                .orElse(column + TableProperties.COMPANION_SUFFIX);
        while (takenNames.contains(name)) {
            name += "_";
        }
        return name;
    }

    /** A batch's schema has its table's properties, and so may have marks for columns that it lacks. */
    private static Set<String> ordinaryColumns(Schema schema) {
        Set<String> names = new LinkedHashSet<>();
        schema.columns().forEach(column -> names.add(column.name()));
        names.addAll(schema.properties().markedColumns());
        names.removeAll(Set.copyOf(schema.properties().companions().values()));
        return names;
    }

    private TableProperties migrateProperties() {
        TableProperties properties = from.properties().withoutColumnMarks().withHistory(after);
        for (Map.Entry<String, List<Source>> column : sources.entrySet()) {
            for (Source source : column.getValue()) {
                if (source.keepsCompanion()) {
                    properties = properties.withCompanion(column.getKey(), companionName(column.getKey()));
                }
                if (!source.isRetyped() && from.properties().hasLargeIntegers(source.name())) {
                    properties = properties.withLargeIntegers(column.getKey());
                }
            }
        }
        return properties;
    }

    private Schema migrate(TableProperties properties) {
        Map<String, Column> successors = new LinkedHashMap<>();
        sources.forEach((name, list) -> list.forEach(source -> {
            from.find(source.name())
                    .or(() -> source.isRetyped() && source.companion() != null
                            // The values of a batch that has only the companion may fit the column now.
                            ? from.find(source.companion())
                            : Optional.empty())
                    .ifPresent(old -> successors.put(source.name(), new Column(name, source.typeAfter(old.type()))));
            if (source.keepsCompanion()) {
                successors.put(source.companion(), new Column(companionName(name), ColumnType.TEXT));
            }
        }));
        List<Column> columns = new ArrayList<>();
        for (Column old : from.columns()) {
            Optional.ofNullable(successors.remove(old.name())).ifPresent(columns::add);
        }
        successors.values().stream()
                .filter(column -> sources.containsKey(column.name()))
                .forEach(columns::add);
        return new Schema(List.of(), properties).withColumns(columns);
    }
}
