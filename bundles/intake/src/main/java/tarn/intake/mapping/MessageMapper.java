package tarn.intake.mapping;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.TableProperties;
import tarn.api.decode.ValueKind;
import tarn.api.load.RowMapping;
import tarn.api.load.RowMapping.ColumnRule;
import tarn.intake.json.JsonParserConfig;
import tarn.intake.json.JsonValueWriter;
import tarn.intake.mapping.CompiledMapping.CompiledRule;
import tarn.intake.mapping.TableRouter.TableRoute;
import tarn.intake.rows.ColumnWriter;
import tarn.intake.rows.ParsePass;
import tarn.intake.rows.TableRows;
import tarn.intake.rows.TargetTable;

/** Applies a mapping to the readings of the {@link CurrentMessage}, whatever format it came in. */
final class MessageMapper {
    final CompiledMapping compiled;
    final CurrentMessage message;

    private final BlobDirectory blobs;
    private final JsonParserConfig parserConfig;
    private final MessageTape tape;
    private final TableRouter router;
    private final KeyCopier copier;
    private final MutableValue value = new MutableValue();
    private final ReusableCharBuffer joined;

    /** Sets the reading aside. The detail follows the reading's position in the reason. */
    interface BadReadingHandler {
        void reject(@Nullable TargetTable target, String detail) throws IOException;
    }

    MessageMapper(
            CompiledMapping compiled,
            TargetTable requestTarget,
            BlobDirectory blobs,
            JsonParserConfig parserConfig,
            ParsePass pass) {
        this.compiled = compiled;
        this.blobs = blobs;
        this.joined = new ReusableCharBuffer(parserConfig.maxRowBytes());
        this.parserConfig = parserConfig;
        long maxValueSize =
                parserConfig.allowsLongValues() ? parserConfig.maxRowBytes() : parserConfig.maxValueLength();
        this.tape = new MessageTape(
                Math.max(2 * maxValueSize, pass.memoryLimit()), parserConfig, compiled.readings.lastKey());
        this.message = new CurrentMessage(tape);
        this.router = new TableRouter(compiled, requestTarget, pass, message);
        this.copier = new KeyCopier(compiled.copied, message, value);
    }

    /** Writes a row for each set of rules. */
    void mapReading(int reading, BadReadingHandler handler) throws IOException {
        if (tape.isScalar(reading) && !compiled.usesPayload) {
            rejectReading(reading, "it is not a JSON object. " + MappingAdvice.BARE_PAYLOAD, handler);
            return;
        }
        TableRoute route = router.route(reading);
        MappedTable table = route.table();
        if (table == null) {
            handler.reject(null, ": " + router.describeFailure(route));
            return;
        }
        int sets = table.rules.length;
        for (int set = 0; set < sets; set++) {
            String reason = fillRow(table, set, reading);
            if (reason != null) {
                handler.reject(table.rows.target(), (sets == 1 ? "" : ", params list " + (set + 1)) + ": " + reason);
            }
        }
    }

    /** Counts a reading as a bad row of its table, if it has one. */
    void rejectReading(int reading, String reason, BadReadingHandler handler) throws IOException {
        MappedTable table = router.route(reading).table();
        if (table != null) {
            table.rows.rejectRow(reason);
            table.endRow();
        }
        handler.reject(table == null ? null : table.rows.target(), ": " + reason);
    }

    private @Nullable String fillRow(MappedTable table, int set, int reading) throws IOException {
        CompiledRule[] rules = table.rules[set];
        ColumnWriter[] columns = table.columns[set];
        boolean complete = true;
        for (int index = 0; index < rules.length && complete; index++) {
            int from = rules[index].definition().root() ? message.root : reading;
            complete = applyRule(rules[index], from, columns[index], table.rows);
        }
        if (complete && !copier.copy(table, reading) && rules.length == 0) {
            table.rows.rejectRow(
                    "the mapping takes no value from it" + MappingAdvice.suggestReadings(compiled, message));
        }
        // A long text must not stay in memory while the next one is read.
        value.clear();
        return table.endRow();
    }

    /** Rejects the row and returns false if a required value is missing. */
    private boolean applyRule(CompiledRule rule, int from, ColumnWriter column, TableRows rows) throws IOException {
        ColumnRule definition = rule.definition();
        boolean found = rule.bring().evaluate(message, from, from, value, joined);
        boolean blank = found && (value.isNull() || (value.isEmpty() && definition.type() != ColumnType.TEXT));
        if (found && !blank) {
            putValue(rule, from, column, rows);
        } else if (rule.constantFallback() != null) {
            value.set(rule.constantFallback());
            value.putInto(column, definition.type());
        } else if (definition.missingValue() instanceof RowMapping.Now) {
            column.putArrivalTime();
        } else if (!found) {
            rows.rejectRow("column '" + column.name() + "': " + MappingAdvice.describeMissing(rule.bring(), message)
                    + MappingAdvice.suggestKey(rule.bring(), tape, from)
                    + "; send it, or give the column a default or make it optional"
                    + MappingAdvice.suggestReadings(compiled, message));
            return false;
        }
        return true;
    }

    private void putValue(CompiledRule rule, int from, ColumnWriter column, TableRows rows) throws IOException {
        if (rule.definition().form() instanceof RowMapping.AsBlob blob) {
            try {
                value.set(ValueKind.TEXT, blobs.store(rows.target().dbms(), value.text(), blob));
            } catch (IllegalArgumentException notBase64) {
                // The column holds only names of files.
                value.putInto(rows.column(column.name() + TableProperties.COMPANION_SUFFIX, ColumnType.TEXT));
                return;
            }
        } else if (rule.definition().form() instanceof RowMapping.AsJson) {
            int node = rule.bring().findNode(message, from);
            value.set(
                    ValueKind.JSON,
                    node == MessageTape.MISSING
                            ? JsonValueWriter.toText(out -> out.writeString(value.text()), parserConfig)
                            : tape.toJson(node));
        }
        value.putInto(column, rule.definition().type());
    }
}
