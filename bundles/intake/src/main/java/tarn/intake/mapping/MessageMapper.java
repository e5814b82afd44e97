package tarn.intake.mapping;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.decode.ValueKind;
import tarn.api.load.BufferedBody;
import tarn.api.load.RowMapping;
import tarn.api.load.RowMapping.ColumnRule;
import tarn.intake.json.JsonParserConfig;
import tarn.intake.json.JsonRowCursor;
import tarn.intake.json.JsonValueWriter;
import tarn.intake.mapping.CompiledMapping.CompiledRule;
import tarn.intake.mapping.TableRouter.TableRoute;
import tarn.intake.rejection.RejectedRows;
import tarn.intake.rows.ColumnWriter;
import tarn.intake.rows.JsonKeyNode;
import tarn.intake.rows.ParsePass;
import tarn.intake.rows.RowTooLargeException;
import tarn.intake.rows.TableRows;
import tarn.intake.rows.TargetTable;

/** Applies a mapping to messages, turning each of their readings into rows. */
final class MessageMapper {

    private final CompiledMapping compiled;
    private final long arrivalMicros;
    private final BlobDirectory blobs;
    private final JsonParserConfig parserConfig;
    private final JsonTape tape;
    private final TableRouter router;
    private final MutableValue value = new MutableValue();
    private final ReusableCharBuffer joined;

    MessageMapper(
            CompiledMapping compiled,
            TargetTable requestTarget,
            long arrivalMicros,
            BlobDirectory blobs,
            JsonParserConfig parserConfig,
            ParsePass pass) {
        this.compiled = compiled;
        this.arrivalMicros = arrivalMicros;
        this.blobs = blobs;
        this.joined = new ReusableCharBuffer(parserConfig.maxRowBytes());
        this.parserConfig = parserConfig;
        long maxValueSize =
                parserConfig.allowsLongValues() ? parserConfig.maxRowBytes() : parserConfig.maxValueLength();
        this.tape =
                new JsonTape(Math.max(2 * maxValueSize, pass.memoryLimit()), parserConfig, compiled.readings.lastKey());
        this.router = new TableRouter(compiled, requestTarget, pass, tape);
    }

    void read(BufferedBody body, RejectedRows rejected) throws IOException {
        try (JsonRowCursor messages = parserConfig.open(body.open());
                OverflowReadingCursor overflow = new OverflowReadingCursor(body, parserConfig)) {
            while (messages.next()) {
                tape.read(messages.parser());
                int list = compiled.readings.findNode(tape, JsonTape.ROOT);
                if (tape.truncatedList() != JsonTape.MISSING && tape.truncatedList() != list) {
                    throw new RowTooLargeException();
                }
                if (list != JsonTape.MISSING && tape.isArray(list) && tape.end(list) > list + 1) {
                    mapReadings(list, messages.rowNumber(), overflow, rejected);
                } else {
                    int reading = list != JsonTape.MISSING && tape.isObject(list) ? list : JsonTape.ROOT;
                    mapReading(reading, JsonTape.MISSING, messages.rowNumber(), 0, rejected);
                }
            }
        }
    }

    private void mapReadings(int list, long message, OverflowReadingCursor overflow, RejectedRows rejected)
            throws IOException {
        int index = 1;
        for (int reading = list + 1; reading < tape.end(list); reading = tape.end(reading)) {
            mapReading(reading, list, message, index++, rejected);
        }
        if (tape.truncatedList() == list) {
            overflow.seek(message, tape.end(list));
            do {
                mapReading(tape.readElement(overflow.parser()), list, message, index++, rejected);
            } while (overflow.next());
        }
    }

    private void mapReading(int reading, int list, long message, int index, RejectedRows rejected) throws IOException {
        TableRoute route = router.route(reading);
        MappedTable table = route.table();
        int sets = table == null ? 1 : table.rules.length;
        for (int set = 0; set < sets; set++) {
            String reason = table == null ? route.failure() : fillRow(table, set, reading);
            if (reason != null) {
                // The message is saved without its other readings, so that once corrected it can be resent with no
                // duplicates.
                rejected.add(
                        table == null ? null : table.rows.target(),
                        "row " + message + (index == 0 ? "" : ", reading " + index)
                                + (sets == 1 ? "" : ", params list " + (set + 1)) + ": " + reason,
                        out -> tape.write(JsonTape.ROOT, list, reading, out));
            }
        }
    }

    private @Nullable String fillRow(MappedTable table, int set, int reading) throws IOException {
        if (!tape.isObject(reading) && !tape.isArray(reading)) {
            table.rows.rejectNonObject();
        }
        CompiledRule[] rules = table.rules[set];
        ColumnWriter[] columns = table.columns[set];
        for (int index = 0; index < rules.length; index++) {
            applyRule(
                    rules[index],
                    rules[index].definition().root() ? JsonTape.ROOT : reading,
                    columns[index],
                    table.rows);
        }
        boolean filled = copyKeys(table, reading);
        if (!filled && rules.length == 0) {
            table.rows.rejectRow("the mapping takes no value from it");
        }
        // A long text must not stay in memory while the next one is read.
        value.clear();
        return table.rows.endRow();
    }

    private void applyRule(CompiledRule rule, int from, ColumnWriter column, TableRows rows) throws IOException {
        ColumnRule definition = rule.definition();
        boolean found = rule.bring().evaluate(tape, from, from, value, joined);
        boolean blank = found && (value.isNull() || (value.isEmpty() && definition.type() != ColumnType.TEXT));
        if (found && !blank) {
            putValue(rule, from, column, rows);
        } else if (rule.constantFallback() != null) {
            value.set(rule.constantFallback());
            value.putInto(column, definition.type());
        } else if (definition.missingValue() instanceof RowMapping.Now) {

            column.putArrivalTime(arrivalMicros);
        } else if (!found) {
            rows.rejectRow("column '" + column.name() + "': the message has no " + rule.bring()
                    + "; send it, or give the column a default or make it optional");
        }
    }

    private void putValue(CompiledRule rule, int from, ColumnWriter column, TableRows rows) throws IOException {
        if (rule.definition().form() instanceof RowMapping.AsBlob blob) {
            try {
                value.set(ValueKind.TEXT, blobs.store(value.text(), blob));
            } catch (IllegalArgumentException notBase64) {
                rows.rejectRow("column '" + column.name() + "': the value is not base64");
            }
        } else if (rule.definition().form() instanceof RowMapping.AsJson) {
            int node = rule.bring().findNode(tape, from);
            value.set(
                    ValueKind.JSON,
                    node == JsonTape.MISSING
                            ? JsonValueWriter.toText(out -> out.writeString(value.text()), parserConfig)
                            : tape.toJson(node));
        }
        value.putInto(column, rule.definition().type());
    }

    /** Returns whether the reading had any of the keys. */
    private boolean copyKeys(MappedTable table, int reading) throws IOException {
        List<String> keys = compiled.mapping.copied();
        if (keys.contains("*")) {
            return tape.isObject(reading) && copyMembers(table, table.copiedKeys, reading);
        }
        JsonKeyNode previous = null;
        for (int i = 0; i < keys.size(); i++) {
            int node = tape.member(reading, keys.get(i));
            if (node != JsonTape.MISSING) {
                previous = table.copiedKeys.child(previous, keys.get(i));
                copyValue(table, previous, node);
            }
        }
        return previous != null;
    }

    private boolean copyMembers(MappedTable table, JsonKeyNode object, int node) throws IOException {
        JsonKeyNode previous = null;
        for (int member = node + 1; member < tape.end(node); member = tape.end(member)) {
            previous = object.child(previous, tape.name(member));
            copyValue(table, previous, member);
        }
        return previous != null;
    }

    private void copyValue(MappedTable table, JsonKeyNode key, int node) throws IOException {
        if (tape.isObject(node)) {
            copyMembers(table, key, node);
            return;
        }
        ColumnWriter column = key.column();
        if (column != null && !table.hasRule(column)) {
            tape.readValue(node, value);
            value.putInto(column);
        }
    }
}
