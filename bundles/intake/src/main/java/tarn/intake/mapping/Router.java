package tarn.intake.mapping;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.error.TarnException;
import tarn.api.load.Delivery;
import tarn.intake.refusal.FileNames;
import tarn.intake.rows.Dictionary;
import tarn.intake.rows.Excerpt;
import tarn.intake.rows.Pass;
import tarn.intake.rows.Target;
import tarn.kit.Names;

/**
 * Finds the table of each reading. An expression that reads the message comes first, then the name that the body was
 * sent to, then a mapping's fixed name.
 */
final class Router {
    /** Far more than any name that would be accepted. */
    private static final int LONGEST_NAME_BYTES = 1 << 20;

    private static final char[] SEPARATOR = {0};

    private final Plan plan;
    private final Target sentTo;
    private final Pass pass;
    private final Tape tape;
    private final Value value = new Value();
    private final Characters joined = new Characters(LONGEST_NAME_BYTES);
    private final Characters names = new Characters(LONGEST_NAME_BYTES);
    private final Dictionary seen = new Dictionary();
    private final List<Route> routes = new ArrayList<>();

    /** A table with the mapping's rules bound to its columns, or why there is no table. */
    record Route(@Nullable MappedTable table, String failure) {}

    Router(Plan plan, Target sentTo, Pass pass, Tape tape) {
        this.plan = plan;
        this.sentTo = sentTo;
        this.pass = pass;
        this.tape = tape;
    }

    Route route(int reading) throws IOException {
        if (plan.oneTarget && !routes.isEmpty()) {
            return routes.get(0);
        }
        names.clear();
        append(plan.dbms, reading);
        append(plan.table, reading);
        append(plan.source, reading);
        int code = seen.code(names.array(), 0, names.length());
        if (code == routes.size()) {
            pass.countKey(names.length());
            routes.add(open(reading));
        }
        return routes.get(code);
    }

    private void append(Expression name, int reading) throws IOException {
        if (name.read(tape, reading, 0, value, joined) && !value.isNull()) {
            value.appendTo(names);
        }
        names.append(SEPARATOR, 0, 1);
    }

    private Route open(int reading) throws IOException {
        String dbms = name(plan.dbms, sentTo.dbms(), reading);
        String table = name(plan.table, sentTo.table(), reading);
        String source = name(plan.source, sentTo.source().equals(Delivery.NONE) ? "" : sentTo.source(), reading);
        if (dbms.isEmpty() || table.isEmpty()) {
            Expression missing = dbms.isEmpty() ? plan.dbms : plan.table;
            return new Route(
                    null,
                    "nothing names its " + (dbms.isEmpty() ? "database" : "table")
                            + (missing.constant() ? "" : ": the message has no " + missing));
        }
        Target target;
        try {
            target = new Target(
                    Names.database(dbms),
                    Names.table(table),
                    FileNames.source(source.isEmpty() ? plan.mapping.defaultSource() : source));
        } catch (TarnException badName) {
            return new Route(null, Excerpt.of(badName.getMessage()));
        }
        return new Route(new MappedTable(plan, pass.table(target)), "");
    }

    private String name(Expression expression, String given, int reading) throws IOException {
        boolean found = (given.isEmpty() || !expression.constant())
                && expression.read(tape, reading, 0, value, joined)
                && !value.isNull()
                && !value.isEmpty();
        return found ? value.text() : given;
    }
}
