package tarn.intake.mapping;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.load.Body;
import tarn.api.load.Mapping;
import tarn.columns.time.Timestamps;
import tarn.intake.json.JsonText;
import tarn.intake.json.RowCursor;
import tarn.intake.json.Syntax;
import tarn.intake.refusal.BadRows;
import tarn.intake.rows.Field;
import tarn.intake.rows.Key;
import tarn.intake.rows.Kind;
import tarn.intake.rows.OversizeRow;
import tarn.intake.rows.Pass;
import tarn.intake.rows.TableRows;
import tarn.intake.rows.Target;

/** Turns each reading of each message into a row. */
final class MappedReader {
    private static final int MESSAGE = 0;

    private final Plan plan;
    private final long arrival;
    private final Blobs blobs;
    private final Syntax syntax;
    private final Tape tape;
    private final Router router;
    private final Value value = new Value();
    private final Characters joined;
    private @Nullable Value now;

    MappedReader(Plan plan, Target sentTo, long arrival, Blobs blobs, Syntax syntax, Pass pass) {
        this.plan = plan;
        this.arrival = arrival;
        this.blobs = blobs;
        this.joined = new Characters(syntax.largestRow());
        this.syntax = syntax;
        this.tape = new Tape(
                Math.max(2 * (syntax.longValues() ? syntax.largestRow() : syntax.longestValue()), pass.allowance()),
                syntax,
                plan.readings.lastKey());
        this.router = new Router(plan, sentTo, pass, tape);
    }

    void read(Body body, BadRows bad) throws IOException {
        try (RowCursor messages = syntax.open(body.open());
                Remainder remainder = new Remainder(body, syntax)) {
            while (messages.next()) {
                tape.read(messages.parser());
                int list = plan.readings.find(tape, MESSAGE);
                if (tape.cutList() != Tape.MISSING && tape.cutList() != list) {
                    throw new OversizeRow();
                }
                if (list != Tape.MISSING && tape.isArray(list) && tape.end(list) > list + 1) {
                    mapAll(list, messages.number(), remainder, bad);
                } else {
                    int reading = list != Tape.MISSING && tape.isObject(list) ? list : MESSAGE;
                    map(reading, Tape.MISSING, messages.number(), 0, bad);
                }
            }
        }
    }

    private void mapAll(int list, long message, Remainder remainder, BadRows bad) throws IOException {
        int index = 1;
        for (int reading = list + 1; reading < tape.end(list); reading = tape.end(reading)) {
            map(reading, list, message, index++, bad);
        }
        if (tape.cutList() == list) {
            remainder.seek(message, tape.end(list));
            do {
                map(tape.readElement(remainder.parser()), list, message, index++, bad);
            } while (remainder.next());
        }
    }

    private void map(int reading, int list, long message, int index, BadRows bad) throws IOException {
        Router.Route route = router.route(reading);
        MappedTable table = route.table();
        int sets = table == null ? 1 : table.steps.length;
        for (int set = 0; set < sets; set++) {
            String reason = table == null ? route.failure() : fill(table, set, reading);
            if (reason != null) {
                // The message is kept without its other readings, so that it can be sent again once it is mended.
                bad.add(
                        table == null ? null : table.rows.target(),
                        "row " + message + (index == 0 ? "" : ", reading " + index)
                                + (sets == 1 ? "" : ", params list " + (set + 1)) + ": " + reason,
                        out -> tape.write(MESSAGE, list, reading, out));
            }
        }
    }

    private @Nullable String fill(MappedTable table, int set, int reading) throws IOException {
        if (!tape.isObject(reading) && !tape.isArray(reading)) {
            table.rows.fail("it is not a JSON object; write it like {\"value\": 1}");
        }
        Plan.Step[] steps = table.steps[set];
        Field[] fields = table.fields[set];
        for (int column = 0; column < steps.length; column++) {
            apply(steps[column], steps[column].rule().root() ? MESSAGE : reading, fields[column], table.rows);
        }
        boolean filled = copy(table, reading);
        if (!filled && steps.length == 0) {
            table.rows.fail("the mapping takes no value from it");
        }
        // A long text must not stay in memory while the next one is read.
        value.clear();
        return table.rows.endRow();
    }

    private void apply(Plan.Step step, int from, Field field, TableRows rows) throws IOException {
        Mapping.Rule rule = step.rule();
        boolean found = step.bring().read(tape, from, from, value, joined);
        boolean blank = found && (value.isNull() || (value.isEmpty() && rule.type() != ColumnType.TEXT));
        if (found && !blank) {
            put(step, from, field, rows);
        } else if (step.constant() != null) {
            value.set(step.constant());
            value.putInto(field, rule.type());
        } else if (rule.fallback() instanceof Mapping.Now) {
            now = now == null ? Value.of(Timestamps.formatUtc(arrival)) : now;
            now.putInto(field);
            field.stampedOnArrival();
        } else if (!found) {
            rows.fail("column '" + field.name() + "': the message has no " + step.bring()
                    + "; send it, or give the column a default or make it optional");
        }
    }

    private void put(Plan.Step step, int from, Field field, TableRows rows) throws IOException {
        if (step.rule().form() instanceof Mapping.AsBlob blob) {
            try {
                value.set(Kind.TEXT, blobs.store(value.text(), blob));
            } catch (IllegalArgumentException notBase64) {
                rows.fail("column '" + field.name() + "': the value is not base64");
            }
        } else if (step.rule().form() instanceof Mapping.AsJson) {
            int node = step.bring().find(tape, from);
            value.set(
                    Kind.JSON,
                    node == Tape.MISSING ? JsonText.of(out -> out.writeString(value.text()), syntax) : tape.json(node));
        }
        value.putInto(field, step.rule().type());
    }

    /** Returns whether the reading had any of the keys. */
    private boolean copy(MappedTable table, int reading) throws IOException {
        List<String> keys = plan.mapping.copied();
        if (keys.contains("*")) {
            return tape.isObject(reading) && copyMembers(table, table.copied, reading);
        }
        Key previous = null;
        for (int i = 0; i < keys.size(); i++) {
            int node = tape.member(reading, keys.get(i));
            if (node != Tape.MISSING) {
                previous = table.copied.child(previous, keys.get(i));
                copyValue(table, previous, node);
            }
        }
        return previous != null;
    }

    private boolean copyMembers(MappedTable table, Key object, int node) throws IOException {
        Key previous = null;
        for (int member = node + 1; member < tape.end(node); member = tape.end(member)) {
            previous = object.child(previous, tape.name(member));
            copyValue(table, previous, member);
        }
        return previous != null;
    }

    private void copyValue(MappedTable table, Key key, int node) throws IOException {
        if (tape.isObject(node)) {
            copyMembers(table, key, node);
            return;
        }
        Field field = key.field();
        if (field != null && !table.hasRule(field)) {
            tape.get(node, value);
            value.putInto(field);
        }
    }
}
