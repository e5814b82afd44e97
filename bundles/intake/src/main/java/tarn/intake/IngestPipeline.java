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
import tarn.api.load.BatchLoader.BatchCommitResult;
import tarn.api.load.BufferedBody;
import tarn.api.load.LoadResult;
import tarn.api.load.RowBatch;
import tarn.api.node.Home;
import tarn.api.node.Limits;
import tarn.columns.time.TimeOptions;
import tarn.columns.time.Timestamps;
import tarn.intake.body.IntakeMemory;
import tarn.intake.body.IntakeMemory.RowReservation;
import tarn.intake.json.JsonParserConfig;
import tarn.intake.json.SampledBody;
import tarn.intake.rejection.ErrorDirectory;
import tarn.intake.rejection.RejectedRows;
import tarn.intake.rows.ParsePass;
import tarn.intake.rows.ParsePass.ParseContext;
import tarn.intake.rows.RowTooLargeException;
import tarn.intake.rows.TableRows;

/** Parses a job's bodies into typed rows, dispatches them, and saves the rejected rows in the error directory. */
final class IngestPipeline {
    private static final Logger LOG = LoggerFactory.getLogger(IngestPipeline.class);
    private static final int MAX_SCHEMA_ATTEMPTS = 5;

    /** A publisher parses a larger body into columns only if a sample of its first rows is inconclusive. */
    private static final int SAMPLING_THRESHOLD_BYTES = 64 << 10;

    private final BatchDispatcher dispatcher;
    private final ErrorDirectory errors;
    private final IntakeMemory budget;
    private final Home home;
    private final Limits limits;
    private final Supplier<JsonParserConfig> defaultParser;

    /** A job's outcome, and the first rejection reason of each body that had one, by the body's index. */
    record IngestResult(LoadResult outcome, Map<Integer, String> reasonsByMessage) {}

    /** Consumes the rows once the last pass has parsed them. */
    private interface ParsedRowsHandler<T> {
        T handle(ParsePass pass, RejectedRows rejected) throws IOException;
    }

    IngestPipeline(
            BatchDispatcher dispatcher,
            ErrorDirectory errors,
            IntakeMemory budget,
            Home home,
            Limits limits,
            Supplier<JsonParserConfig> defaultParser) {
        this.dispatcher = dispatcher;
        this.errors = errors;
        this.budget = budget;
        this.home = home;
        this.limits = limits;
        this.defaultParser = defaultParser;
    }

    IngestResult run(IngestJob job) throws IOException {
        boolean forwarding = dispatcher.shouldForward(job.request());
        try (RowReservation reservation = budget.reserveForRows(job.totalBytes())) {
            ParseContext context = new ParseContext(
                    target -> {
                        // This runs for each table during parsing, so access is refused before any row is stored.
                        job.request().sender().checkDatabase(target.dbms());
                        return forwarding ? Schema.EMPTY : dispatcher.schema(target);
                    },
                    TimeOptions.of(job.request().input(), job.request().zone()),
                    Timestamps.now(),
                    limits,
                    home,
                    reservation.amount());
            boolean worthSampling =
                    forwarding && job.mappingName() == null && job.totalBytes() > SAMPLING_THRESHOLD_BYTES;
            Optional<IngestResult> forwarded = worthSampling ? forwardIfSampleLoads(job, context) : Optional.empty();
            return forwarded.isPresent()
                    ? forwarded.get()
                    : parse(job, job.bodies(), context, (pass, rejected) -> dispatch(job, pass, rejected, forwarding));
        }
    }

    /** Parses a job and gives its valid rows to a consumer instead of dispatching them. */
    void reread(IngestJob job, Schema types, Consumer<RowBatch> reader) throws IOException {
        try (RowReservation reservation = budget.reserveForRows(job.totalBytes())) {
            ParseContext context = new ParseContext(
                    target -> types,
                    TimeOptions.of(job.request().input(), job.request().zone()),
                    Timestamps.now(),
                    limits,
                    home,
                    reservation.amount());
            parse(job, job.bodies(), context, (pass, rejected) -> {
                pass.tables().forEach(table -> reader.accept(job.toBatch(table, job.totalBytes(), null)));
                return job;
            });
        }
    }

    /**
     * Forwards a body if its sample settles two questions: that some rows will load, and whether a repeat is a duplicate.
     */
    private Optional<IngestResult> forwardIfSampleLoads(IngestJob job, ParseContext context) throws IOException {
        SampledBody body =
                SampledBody.of(job.bodies().get(0), defaultParser.get()).orElse(null);
        if (body == null) {
            return Optional.empty();
        }
        return parse(job, List.of(body.sample()), context, (pass, rejected) -> {
            TableRows table = pass.tables().iterator().next();
            return table.rowCount() > 0
                            && (table.hasEventTime() || job.request().streaming())
                    ? Optional.of(new IngestResult(
                            dispatcher.forward(job, table, job.bodies().get(0), body.rowCount()), Map.of()))
                    : Optional.empty();
        });
    }

    @SuppressWarnings("try") // The permit is only held and released.
    private <T> T parse(IngestJob job, List<BufferedBody> bodies, ParseContext context, ParsedRowsHandler<T> handler)
            throws IOException {
        JsonParserConfig parserConfig = defaultParser.get();
        ParsePass next = new ParsePass(context);
        int attempts = 0;
        while (true) {
            try (RowReservation longValuePermit =
                            parserConfig.allowsLongValues() ? budget.acquireLongValuePermit() : null;
                    ParsePass pass = next;
                    RejectedRows rejected = new RejectedRows(budget, home)) {
                try {
                    pass.setMaxRowBytes(parserConfig.maxRowBytes());
                    job.reader().read(bodies, parserConfig, pass, rejected);
                } catch (RowTooLargeException tooLarge) {
                    parserConfig = parserConfig.forLargeRows();
                    next = new ParsePass(context);
                    continue;
                } catch (IOException failure) {
                    parserConfig = parserConfig.fallbackFor(failure);
                    next = new ParsePass(context);
                    continue;
                }
                if (pass.finish()) {
                    return handler.handle(pass, rejected);
                }
                next = pass.nextPass();
            } catch (TarnException failure) {
                if (failure.code() != ErrorCode.SCHEMA_CHANGED || ++attempts == MAX_SCHEMA_ATTEMPTS) {
                    throw failure;
                }
                next = new ParsePass(context);
            }
        }
    }

    private IngestResult dispatch(IngestJob job, ParsePass pass, RejectedRows rejected, boolean forwarding)
            throws IOException {
        long rows = 0;
        for (TableRows table : pass.tables()) {
            rows += table.rowCount();
        }
        if (forwarding && job.mappingName() == null && rows > 0) {
            // The body is forwarded unchanged. The operator knows the table's types, so it is the one to reject rows.
            return new IngestResult(
                    dispatcher.forward(job, pass.tables().iterator().next()), Map.of());
        }
        boolean loaded = false;
        boolean duplicate = true;
        int copies = 0;
        for (TableRows table : pass.tables()) {
            boolean onlyCreatesTable = rows + rejected.count() == 0
                    && !forwarding
                    && !table.schema().columns().isEmpty();
            if (table.rowCount() > 0 || onlyCreatesTable) {
                BatchCommitResult stored = dispatcher.store(job, table, rows, forwarding);
                duplicate &= stored.duplicate();
                copies = loaded ? Math.min(copies, stored.copies()) : stored.copies();
                loaded = true;
            }
        }
        duplicate &= loaded;
        if (!loaded && rejected.count() == 0 && job.bodies().size() == 1) {
            throw new TarnException(
                    ErrorCode.BAD_DATA, "The data holds no rows. Send a JSON object, an array of them, or JSON lines.");
        }
        // A watched file may be a repeat after a crash that came before its rejected rows were saved, so they are saved
        // even for a duplicate. A file with no valid row is moved to the error directory whole instead.
        if (job.fileId() == null ? !duplicate : loaded) {
            saveRejectedRows(job, rejected, loaded);
        }
        return new IngestResult(
                new LoadResult(job.hash(), rows, duplicate, rejected.count(), rejected.firstReasons(), copies),
                rejected.reasonsByMessage());
    }

    private void saveRejectedRows(IngestJob job, RejectedRows rejected, boolean loaded) {
        try {
            if (rejected.count() > 0) {
                rejected.saveTo(errors, job.errorFileName());
            }
        } catch (IOException failure) {
            // Failing here would make the sender repeat rows that are stored. The reply still lists the rejected rows.
            if (!loaded || job.fileId() != null) {
                throw TarnException.of("set the bad rows aside", failure);
            }
            LOG.error("Cannot set {} bad rows aside: {}", rejected.count(), rejected.firstReasons(), failure);
        }
    }
}
