package tarn.intake;

import java.io.IOException;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.Body;
import tarn.api.load.Delivery;
import tarn.api.load.Forwarder;
import tarn.api.load.Loader;
import tarn.api.load.Outcome;
import tarn.api.node.Home;
import tarn.api.wiring.Switchboard;
import tarn.intake.body.Budget;
import tarn.intake.body.Spool;
import tarn.intake.json.RowsAsJson;
import tarn.intake.rows.TableRows;
import tarn.intake.rows.Target;

/** Where rows go from here: to the publisher if it is running, and otherwise to the operator. */
final class Destination {
    private final Switchboard switchboard;
    private final Loader loader;
    private final Forwarder forwarder;
    private final Budget budget;
    private final Home home;

    Destination(Switchboard switchboard, Loader loader, Forwarder forwarder, Budget budget, Home home) {
        this.switchboard = switchboard;
        this.loader = loader;
        this.forwarder = forwarder;
        this.budget = budget;
        this.home = home;
    }

    boolean running() {
        return publishing() || loading();
    }

    /** Whether a delivery is passed on rather than loaded. What a publisher has delivered never is. */
    boolean forwards(Delivery delivery) {
        if (delivery.key() == null && publishing()) {
            return true;
        }
        if (loading()) {
            return false;
        }
        throw new TarnException(
                ErrorCode.NOT_AVAILABLE,
                "This node is not taking rows in, so nothing was stored. "
                        + (switchboard.provides(Loader.class)
                                ? "Start its operator with: run operator"
                                : switchboard.provides(Forwarder.class)
                                        ? "Start its publisher with: run publisher"
                                        : "Send them to an operator (tarn.operator) or a publisher (tarn.publisher)."));
    }

    Schema schema(Target target) {
        return loader.schema(target.dbms(), target.table());
    }

    /** Passes on a plain body as it came. */
    Outcome forward(Job job, TableRows table) throws IOException {
        return forward(job, table, job.bodies().get(0), table.count() + table.rejected());
    }

    /** Makes a table's rows durable, unless an earlier attempt has. They are some of all the job's rows. */
    Loader.Loaded store(Job job, TableRows table, long allRows, boolean forwarding) throws IOException {
        Target target = table.target();
        String name = job.mapping() == null ? "" : target + "." + target.source();
        if (job.stored().contains(name)) {
            return new Loader.Loaded(false, 0);
        }
        Loader.Loaded loaded = forwarding ? forwardMapped(job, table) : load(job, table, allRows);
        job.stored().add(name);
        return loaded;
    }

    private Loader.Loaded load(Job job, TableRows table, long allRows) {
        // A mapped file is archived as it came only if loading that again, by the policy in its name, gives these rows.
        boolean original = job.mapping() == null || (!job.delivery().streaming() && table.count() == allRows);
        return loader.load(job.batchOf(
                table,
                allRows == 0 ? job.bytes() : job.bytes() * table.count() / allRows,
                original ? job.bodies().get(0) : null));
    }

    private Loader.Loaded forwardMapped(Job job, TableRows table) throws IOException {
        try (Spool json = new Spool(budget, home)) {
            RowsAsJson.write(table.rows(), json);
            try (Body body = json.body()) {
                Outcome outcome = forward(job, table, body, table.count());
                return new Loader.Loaded(outcome.duplicate(), outcome.copies());
            }
        }
    }

    Outcome forward(Job job, TableRows table, Body body, long rows) throws IOException {
        return forwarder.forward(job.deliveryTo(table.target()), body, rows, job.hashOf(table), job.once(table));
    }

    private boolean publishing() {
        return switchboard.provides(Forwarder.class) && forwarder.running();
    }

    private boolean loading() {
        return switchboard.provides(Loader.class) && loader.running();
    }
}
