package tarn.intake;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.Batch;
import tarn.api.load.Body;
import tarn.api.load.Loader;
import tarn.api.load.Outcome;
import tarn.api.node.Home;
import tarn.api.node.Limits;
import tarn.intake.body.Budget;
import tarn.intake.json.Skimmed;
import tarn.intake.json.Syntax;
import tarn.intake.refusal.BadRows;
import tarn.intake.refusal.ErrorDirectory;
import tarn.intake.rows.OversizeRow;
import tarn.intake.rows.Pass;
import tarn.intake.rows.TableRows;

/** Reads a job's bodies as typed rows, hands them over, and sets the bad ones aside. */
final class Pipeline {
    private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);
    private static final int ATTEMPTS = 5;

    /** A publisher reads a larger body in full only if its beginning leaves a doubt. */
    private static final int SKIM_BYTES = 64 << 10;

    private final Destination destination;
    private final ErrorDirectory errors;
    private final Budget budget;
    private final Home home;
    private final Limits limits;
    private final Supplier<Syntax> usualSyntax;

    /** What became of a job, and the first reason in each of its bodies that had a bad row. */
    record Result(Outcome outcome, Map<Integer, String> reasons) {}

    /** What is done with the rows once they are read. */
    private interface Ending<T> {
        T take(Pass pass, BadRows bad) throws IOException;
    }

    Pipeline(
            Destination destination,
            ErrorDirectory errors,
            Budget budget,
            Home home,
            Limits limits,
            Supplier<Syntax> usualSyntax) {
        this.destination = destination;
        this.errors = errors;
        this.budget = budget;
        this.home = home;
        this.limits = limits;
        this.usualSyntax = usualSyntax;
    }

    Result run(Job job) throws IOException {
        boolean forwarding = destination.forwards(job.delivery());
        try (Budget.Share share = budget.forRows(job.bytes())) {
            Pass.Setting setting = new Pass.Setting(
                    target -> {
                        // Every table is met here while the body is read, so a refusal comes before any row is stored.
                        job.delivery().sender().checkDatabase(target.dbms());
                        return forwarding ? Schema.EMPTY : destination.schema(target);
                    },
                    job.delivery().zone(),
                    limits,
                    home,
                    share.amount());
            boolean skims = forwarding && job.mapping() == null && job.bytes() > SKIM_BYTES;
            Optional<Result> passedOn = skims ? skimAndForward(job, setting) : Optional.empty();
            return passedOn.isPresent()
                    ? passedOn.get()
                    : read(job, job.bodies(), setting, (pass, bad) -> deliver(job, pass, bad, forwarding));
        }
    }

    /** Hands a job's good rows to a reader, in place of their destination. */
    void reread(Job job, Schema types, Consumer<Batch> reader) throws IOException {
        try (Budget.Share share = budget.forRows(job.bytes())) {
            Pass.Setting setting =
                    new Pass.Setting(target -> types, job.delivery().zone(), limits, home, share.amount());
            read(job, job.bodies(), setting, (pass, bad) -> {
                pass.tables().forEach(table -> reader.accept(job.batchOf(table, job.bytes(), null)));
                return job;
            });
        }
    }

    /** Passes a body on if its first rows show that some will load, and that a repeat of it should not. */
    private Optional<Result> skimAndForward(Job job, Pass.Setting setting) throws IOException {
        Skimmed body = Skimmed.of(job.bodies().get(0), usualSyntax.get()).orElse(null);
        if (body == null) {
            return Optional.empty();
        }
        return read(job, List.of(body.sample()), setting, (pass, bad) -> {
            TableRows table = pass.tables().iterator().next();
            return table.count() > 0 && (table.timed() || job.delivery().streaming())
                    ? Optional.of(new Result(
                            destination.forward(job, table, job.bodies().get(0), body.rows()), Map.of()))
                    : Optional.empty();
        });
    }

    @SuppressWarnings("try") // The turn is held, not used.
    private <T> T read(Job job, List<Body> bodies, Pass.Setting setting, Ending<T> ending) throws IOException {
        Syntax syntax = usualSyntax.get();
        Pass next = new Pass(setting);
        int attempts = 0;
        while (true) {
            try (Budget.Share turn = syntax.longValues() ? budget.forLongValues() : null;
                    Pass pass = next;
                    BadRows bad = new BadRows(budget, home)) {
                try {
                    pass.limitRows(syntax.largestRow());
                    job.reader().read(bodies, syntax, pass, bad);
                } catch (OversizeRow oversize) {
                    syntax = syntax.forLargeRows();
                    next = new Pass(setting);
                    continue;
                } catch (IOException failure) {
                    syntax = syntax.after(failure);
                    next = new Pass(setting);
                    continue;
                }
                if (pass.finish()) {
                    return ending.take(pass, bad);
                }
                next = pass.next();
            } catch (TarnException failure) {
                if (failure.code() != ErrorCode.SCHEMA_CHANGED || ++attempts == ATTEMPTS) {
                    throw failure;
                }
                next = new Pass(setting);
            }
        }
    }

    private Result deliver(Job job, Pass pass, BadRows bad, boolean forwarding) throws IOException {
        long rows = 0;
        for (TableRows table : pass.tables()) {
            rows += table.count();
        }
        if (forwarding && job.mapping() == null && rows > 0) {
            // The body goes on as it came, and the operator, which knows the table, sets its bad rows aside.
            return new Result(destination.forward(job, pass.tables().iterator().next()), Map.of());
        }
        boolean loaded = false;
        boolean duplicate = true;
        int copies = 0;
        for (TableRows table : pass.tables()) {
            boolean onlyCreates = rows + bad.count() == 0
                    && !forwarding
                    && !table.schema().columns().isEmpty();
            if (table.count() > 0 || onlyCreates) {
                Loader.Loaded stored = destination.store(job, table, rows, forwarding);
                duplicate &= stored.duplicate();
                copies = loaded ? Math.min(copies, stored.copies()) : stored.copies();
                loaded = true;
            }
        }
        duplicate &= loaded;
        if (!loaded && bad.count() == 0 && job.bodies().size() == 1) {
            throw new TarnException(
                    ErrorCode.BAD_DATA, "The data holds no rows. Send a JSON object, an array of them, or JSON lines.");
        }
        // A watched file may be repeated after a crash that came before its bad rows were kept; if it has no good row,
        // it is kept whole instead.
        if (job.fileId() == null ? !duplicate : loaded) {
            setAside(job, bad, loaded);
        }
        return new Result(
                new Outcome(job.hash(), rows, duplicate, bad.count(), bad.firstReasons(), copies), bad.byMessage());
    }

    private void setAside(Job job, BadRows bad, boolean loaded) {
        try {
            if (bad.count() > 0) {
                bad.setAside(errors, job.refusal());
            }
        } catch (IOException failure) {
            // Failing now would make a sender repeat rows that are stored. The reply still names the bad ones.
            if (!loaded || job.fileId() != null) {
                throw TarnException.of("set the bad rows aside", failure);
            }
            LOG.error("Cannot set {} bad rows aside: {}", bad.count(), bad.firstReasons(), failure);
        }
    }
}
