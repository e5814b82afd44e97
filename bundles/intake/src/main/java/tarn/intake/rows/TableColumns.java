package tarn.intake.rows;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.columns.time.DateOrder;
import tarn.intake.text.TextExcerpt;
import tarn.kit.schema.IdentifierRules;

/** The columns of one table in one pass: which key fills which, their companions, and the schema that they make. */
final class TableColumns {
    private static final Logger LOG = LoggerFactory.getLogger(TableColumns.class);

    private final TableRows table;
    private final TablePlan plan;
    private final Map<String, ColumnWriter> byName = new LinkedHashMap<>();

    /** The column of each companion that the table does not record yet. */
    private final Map<String, String> newCompanions = new HashMap<>(0);

    private final Set<String> contestedNames = new HashSet<>(0);

    /** By new column, a key that release 0.2.0 put in another column of this table. */
    private final Map<String, String> movedKeys = new LinkedHashMap<>(0);

    private TableProperties properties;
    private int count;

    TableColumns(TableRows table, TablePlan plan) {
        this.table = table;
        this.plan = plan;
        this.properties = plan.properties();
        this.count = plan.types().size();
    }

    TablePlan plan() {
        return plan;
    }

    Collection<ColumnWriter> all() {
        return byName.values();
    }

    /** The column that a sent key fills. */
    ColumnWriter forKey(String key, @Nullable ColumnType declared) {
        String name = IdentifierRules.column(key);
        while (isRecordedCompanion(name) || newCompanions.containsKey(name)) {
            if (newCompanions.containsKey(name)) {
                // Within a body the sent key has the name first, wherever it stands.
                contestedNames.add(name);
                table.pass().requireAnotherPass();
            }
            name = IdentifierRules.SOURCE_PREFIX + name;
        }
        return named(name, declared);
    }

    /** Notes a key, as it was sent, so that the log can say if its values now go to another column. */
    void noteKey(String key, ColumnWriter column) {
        String name = column.name();
        if (!name.equals(key) && plan.stored().find(name).isEmpty()) {
            String former = IdentifierRules.formerColumn(key);
            boolean wasFilled = plan.stored().find(former).isPresent();
            if (wasFilled && !former.equals(name) && !isRecordedCompanion(former)) {
                movedKeys.put(name, key);
            }
        }
    }

    /** Finds or creates a column. The declared type applies only if the table lacks it. */
    ColumnWriter named(String name, @Nullable ColumnType declared) {
        ColumnWriter column = byName.get(name);
        if (column == null) {
            ColumnType type = plan.types().get(name);
            if (type == null) {
                table.pass().checkColumnLimit(table.target(), ++count);
                boolean holdsTimes = (declared == null && name.equals(Schema.TIMESTAMP))
                        || name.equals(properties.timeColumn().orElse(null));
                type = holdsTimes ? ColumnType.TIMESTAMP : declared;
            }
            table.pass().countKey(name.length());
            column = new ColumnWriter(table, name, isRecordedCompanion(name) ? ColumnType.TEXT : type, plan);
            byName.put(name, column);
        }
        return column;
    }

    ColumnWriter companionOf(String column) {
        return named(properties.companionOf(column).orElseGet(() -> nameNewCompanion(column)), ColumnType.TEXT);
    }

    private String nameNewCompanion(String column) {
        String name = column + TableProperties.COMPANION_SUFFIX;
        while (byName.containsKey(name)
                || plan.types().containsKey(name)
                || plan.sentNames().contains(name)) {
            name += "_";
        }
        newCompanions.put(name, column);
        if (table.pass().isSplit()) {
            // A split does not see the keys in the rest of the body.
            table.pass().requireAnotherPass();
        }
        return name;
    }

    private boolean isRecordedCompanion(String name) {
        int suffix = name.lastIndexOf(TableProperties.COMPANION_SUFFIX);
        return suffix >= 0
                && name.equals(properties.companionOf(name.substring(0, suffix)).orElse(null));
    }

    /** Chooses the time column if the table is new. The pass is repeated if it took another column for it. */
    void finishPass() {
        if (plan.choosesTimeColumn()) {
            String chosen = TimeColumnChooser.choose(byName, table.pass().timeFormat());
            properties = properties.withTimeColumn(chosen);
            if (all().stream()
                    .anyMatch(column -> column.isTimeColumn() != column.name().equals(chosen))) {
                table.pass().requireAnotherPass();
            }
        }
        ColumnWriter time = byName.get(properties.timeColumn().orElse(""));
        if (time != null && table.rowCount() > 0 && !plan.stored().hasFixedTimeColumn()) {
            time.keepEvenIfEmpty();
        }
    }

    /** The order of day and month that the columns of times show. Text says nothing, since it is not read later. */
    DateOrder dateOrder() {
        DateOrder order = DateOrder.UNKNOWN;
        for (ColumnWriter column : all()) {
            DateOrder shown = column.findings().dateOrder();
            if (shown != DateOrder.UNKNOWN && nextType(column, true) == ColumnType.TIMESTAMP) {
                order = order.and(shown);
            }
        }
        return order;
    }

    private @Nullable ColumnType nextType(ColumnWriter column, boolean orderIsSettled) {
        return column.type() == null
                        && column.name().equals(properties.timeColumn().orElse(null))
                ? ColumnType.TIMESTAMP
                : column.findings().nextType(column.type(), orderIsSettled);
    }

    TablePlan nextPlan(DateOrder order) {
        Map<String, ColumnType> types = new HashMap<>(plan.types());
        TableProperties next = properties;
        for (ColumnWriter column : all()) {
            ColumnType type = nextType(column, order.isSettled());
            if (type != null && !newCompanions.containsKey(column.name())) {
                types.put(column.name(), type);
                next = withLargeIntegers(next, column, type);
            }
        }
        Set<String> sentNames = new HashSet<>(plan.sentNames());
        sentNames.addAll(contestedNames);
        return new TablePlan(plan.stored(), types, next, sentNames);
    }

    private static TableProperties withLargeIntegers(TableProperties properties, ColumnWriter column, ColumnType type) {
        return type == ColumnType.INT && column.findings().hasLargeIntegers()
                ? properties.withLargeIntegers(column.name())
                : properties;
    }

    Schema schema() {
        List<Column> stored = new ArrayList<>();
        TableProperties recorded = properties;
        for (ColumnWriter column : all()) {
            if (column.findings().isStored()) {
                ColumnType type = Objects.requireNonNull(column.type());
                stored.add(new Column(column.name(), type));
                recorded = withLargeIntegers(recorded, column, type);
                String owner = newCompanions.get(column.name());
                recorded = owner == null ? recorded : recorded.withCompanion(owner, column.name());
            }
        }
        // Rows of nothing but nulls leave the choice of a time column to the first body that has values.
        return new Schema(stored, stored.isEmpty() ? plan.stored().properties() : recorded);
    }

    Map<String, Long> oddValues() {
        if (all().stream().allMatch(column -> column.findings().oddValues() == 0)) {
            return Map.of();
        }
        TableProperties recorded = schema().properties();
        Map<String, Long> counts = new LinkedHashMap<>();
        for (ColumnWriter column : all()) {
            if (column.findings().oddValues() > 0) {
                counts.put(
                        recorded.companionOf(column.name()).orElseThrow(),
                        column.findings().oddValues());
            }
        }
        return counts;
    }

    void logMovedKeys() {
        movedKeys.forEach((name, key) -> {
            if (Objects.requireNonNull(byName.get(name)).findings().isStored()) {
                LOG.info(
                        "The key '{}' of {} now fills the column {}, and no longer {}. Earlier rows are unchanged.",
                        TextExcerpt.of(key),
                        table.target(),
                        name,
                        IdentifierRules.formerColumn(key));
            }
        });
    }
}
