package tarn.intake;

import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.Batch;
import tarn.api.load.Body;
import tarn.api.load.Delivery;
import tarn.api.load.Mapping;
import tarn.api.load.Mappings;
import tarn.api.load.Outcome;
import tarn.api.node.Home;
import tarn.api.node.Limits;
import tarn.columns.time.Timestamps;
import tarn.intake.body.Budget;
import tarn.intake.body.HeldBytes;
import tarn.intake.body.Spool;
import tarn.intake.json.BodyReader;
import tarn.intake.json.Helpers;
import tarn.intake.json.PlainBody;
import tarn.intake.json.Syntax;
import tarn.intake.mapping.Blobs;
import tarn.intake.mapping.Plan;
import tarn.intake.refusal.ErrorDirectory;
import tarn.intake.refusal.FileNames;
import tarn.intake.rows.Target;
import tarn.intake.sql.SqlFile;
import tarn.intake.watch.FileLoader;
import tarn.kit.Digests;
import tarn.kit.Names;

/** Receives bodies, messages and files, and makes a job of each. */
final class Reception implements FileLoader {
    private static final int PLANS_KEPT = 256;

    private final Destination destination;
    private final Mappings mappings;
    private final ErrorDirectory errors;
    private final Helpers helpers;
    private final Budget budget;
    private final Home home;
    private final Limits limits;
    private final Blobs blobs;
    private final Pipeline pipeline;
    private final Map<Mapping, Plan> plans = new ConcurrentHashMap<>();
    private volatile @Nullable Syntax syntax;

    Reception(
            Destination destination,
            Mappings mappings,
            ErrorDirectory errors,
            Budget budget,
            Helpers helpers,
            Home home,
            Limits limits) {
        this.destination = destination;
        this.mappings = mappings;
        this.errors = errors;
        this.helpers = helpers;
        this.budget = budget;
        this.home = home;
        this.limits = limits;
        this.blobs = new Blobs(home);
        this.pipeline = new Pipeline(destination, errors, budget, home, limits, this::usualSyntax);
    }

    @Override
    public boolean running() {
        return destination.running();
    }

    @Override
    public void load(Delivery delivery, InputStream content, boolean sql, Taken taken) throws IOException {
        if (!sql) {
            receive(delivery, policyOf(delivery), Schema.EMPTY, content, taken.id());
            return;
        }
        Delivery checked = checked(delivery, false);
        Target target = targetOf(checked);
        Schema existing = destination.forwards(checked) ? Schema.EMPTY : destination.schema(target);
        try (Spool json = new Spool(budget, home)) {
            Schema declared = SqlFile.toJson(
                    content,
                    target.table(),
                    existing,
                    taken.micros(),
                    usualSyntax().forLargeRows(),
                    json);
            try (Body body = json.body();
                    InputStream rows = body.open()) {
                receive(checked, null, declared, rows, taken.id());
            }
        }
    }

    @Nullable
    Mapping policyOf(Delivery delivery) {
        boolean mapped = delivery.key() == null && !delivery.instructions().equals(Delivery.NONE);
        return mapped ? mappings.find(delivery.instructions()) : null;
    }

    Outcome receive(
            Delivery sent, @Nullable Mapping mapping, Schema declared, InputStream json, @Nullable String fileId)
            throws IOException {
        Delivery delivery = checked(sent, mapping != null);
        MessageDigest digest = delivery.streaming() ? null : Digests.start();
        Set<String> stored = new LinkedHashSet<>();
        helpers.arrived();
        try (Spool spool = new Spool(budget, home)) {
            spool.fill(json, limits.bodyBytes(), digest);
            String hash = digest == null ? Delivery.NONE : Digests.finish(digest);
            try (Body body = spool.body()) {
                Job job = mapping == null
                        ? new Job(
                                delivery,
                                List.of(body),
                                PlainBody.into(targetOf(delivery), declared, helpers),
                                null,
                                hash,
                                fileId,
                                stored)
                        : mapped(delivery, mapping, List.of(body), hash, fileId, stored);
                return someLoaded(pipeline.run(job).outcome());
            }
        } catch (TarnException failure) {
            if (stored.isEmpty() || mapping == null) {
                throw failure;
            }
            throw new TarnException(
                    failure.code(),
                    failure.getMessage() + " Before that, the rows for " + String.join(", ", stored) + " were stored.",
                    failure);
        } finally {
            helpers.left();
        }
    }

    void reread(Delivery delivery, Schema types, long arrival, InputStream json, Consumer<Batch> reader)
            throws IOException {
        Mapping mapping = policyOf(delivery);
        BodyReader rows = mapping == null
                ? PlainBody.into(targetOf(delivery), Schema.EMPTY, helpers)
                : new Plan(mapping).reader(targetOf(delivery), blobs, arrival);
        try (Spool spool = new Spool(budget, home)) {
            spool.fill(json, Long.MAX_VALUE, null);
            try (Body body = spool.body()) {
                pipeline.reread(
                        new Job(delivery, List.of(body), rows, null, Delivery.NONE, null, Set.of()), types, reader);
            }
        }
    }

    List<String> receiveAll(Delivery sent, Mapping mapping, List<byte[]> messages, Set<String> stored)
            throws IOException {
        String[] reasons = new String[messages.size()];
        List<Body> readable = new ArrayList<>();
        List<Integer> positions = new ArrayList<>();
        for (int i = 0; i < reasons.length; i++) {
            reasons[i] = usualSyntax().faultIn(messages.get(i));
            if (reasons[i].isEmpty()) {
                readable.add(new HeldBytes(messages.get(i)));
                positions.add(i);
            }
        }
        Map<Integer, String> badRows = readable.isEmpty()
                ? Map.of()
                : pipeline.run(mapped(checked(sent, true), mapping, readable, Delivery.NONE, null, stored))
                        .reasons();
        for (int i = 0; i < reasons.length; i++) {
            if (!reasons[i].isEmpty()) {
                errors.addMessage(mapping.name(), messages.get(i), reasons[i]);
            }
        }
        badRows.forEach((index, reason) -> reasons[positions.get(index)] = reason);
        return List.of(reasons);
    }

    private Job mapped(
            Delivery delivery,
            Mapping mapping,
            List<Body> bodies,
            String hash,
            @Nullable String fileId,
            Set<String> stored) {
        if (plans.size() > PLANS_KEPT) {
            plans.clear();
        }
        BodyReader reader =
                plans.computeIfAbsent(mapping, Plan::new).reader(targetOf(delivery), blobs, Timestamps.now());
        return new Job(delivery, bodies, reader, mapping.name(), hash, fileId, stored);
    }

    private static Outcome someLoaded(Outcome outcome) {
        if (outcome.rows() == 0 && outcome.rejected() > 0) {
            throw new TarnException(
                    ErrorCode.BAD_DATA,
                    "No row could be loaded: " + String.join("; ", outcome.errors()) + ". The "
                            + (outcome.rejected() == 1 ? "row is" : outcome.rejected() + " rows are")
                            + " in !err_dir.");
        }
        return outcome;
    }

    private static Delivery checked(Delivery sent, boolean mapped) {
        return new Delivery(
                mapped && sent.dbms().isEmpty() ? "" : sent.sender().checkDatabase(Names.database(sent.dbms())),
                mapped && sent.table().isEmpty() ? "" : Names.table(sent.table()),
                sent.streaming(),
                FileNames.source(sent.source()),
                sent.instructions(),
                sent.zone(),
                sent.key(),
                sent.sender());
    }

    private static Target targetOf(Delivery delivery) {
        return new Target(delivery.dbms(), delivery.table(), delivery.source());
    }

    /** Made on first use, so that a starting node does not load the parser. */
    private Syntax usualSyntax() {
        Syntax usual = syntax;
        if (usual == null) {
            usual = Syntax.usual(limits);
            syntax = usual;
        }
        return usual;
    }
}
