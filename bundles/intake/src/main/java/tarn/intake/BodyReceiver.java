package tarn.intake;

import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.BufferedBody;
import tarn.api.load.IngestRequest;
import tarn.api.load.LoadResult;
import tarn.api.load.MappingPolicies;
import tarn.api.load.RowBatch;
import tarn.api.load.RowMapping;
import tarn.api.node.Home;
import tarn.api.node.Limits;
import tarn.columns.time.Timestamps;
import tarn.intake.body.BodyBuffer;
import tarn.intake.body.ByteArrayBody;
import tarn.intake.body.IntakeMemory;
import tarn.intake.decode.BodyReader;
import tarn.intake.decode.JsonBodyReader;
import tarn.intake.decode.ParserThreads;
import tarn.intake.json.JsonParserConfig;
import tarn.intake.mapping.BlobDirectory;
import tarn.intake.mapping.CompiledMapping;
import tarn.intake.rejection.ErrorDirectory;
import tarn.intake.rejection.SafeFileNames;
import tarn.intake.rows.TargetTable;
import tarn.intake.sql.SqlFileConverter;
import tarn.intake.watch.WatchedFileLoader;
import tarn.kit.concurrent.BoundedCache;
import tarn.kit.io.ContentHash;
import tarn.kit.schema.IdentifierRules;

/** Buffers request bodies, messages and watched files, and runs each through the pipeline as an {@link IngestJob}. */
final class BodyReceiver implements WatchedFileLoader {
    private static final int MAX_CACHED_MAPPINGS = 256;

    private final BatchDispatcher dispatcher;
    private final MappingPolicies policies;
    private final ErrorDirectory errors;
    private final ParserThreads parserThreads;
    private final IntakeMemory budget;
    private final Home home;
    private final Limits limits;
    private final BlobDirectory blobs;
    private final IngestPipeline pipeline;
    private final BoundedCache<RowMapping, CompiledMapping> compiledMappings = new BoundedCache<>(MAX_CACHED_MAPPINGS);
    private volatile @Nullable JsonParserConfig defaultParser;

    BodyReceiver(
            BatchDispatcher dispatcher,
            MappingPolicies policies,
            ErrorDirectory errors,
            IntakeMemory budget,
            ParserThreads parserThreads,
            Home home,
            Limits limits) {
        this.dispatcher = dispatcher;
        this.policies = policies;
        this.errors = errors;
        this.parserThreads = parserThreads;
        this.budget = budget;
        this.home = home;
        this.limits = limits;
        this.blobs = new BlobDirectory(home);
        this.pipeline = new IngestPipeline(dispatcher, errors, budget, home, limits, this::defaultParser);
    }

    @Override
    public boolean isAcceptingRows() {
        return dispatcher.isAcceptingRows();
    }

    @Override
    public void load(IngestRequest request, InputStream content, boolean sql, ClaimedContentId contentId)
            throws IOException {
        if (!sql) {
            receive(request, findMapping(request), Schema.EMPTY, content, contentId.id());
            return;
        }
        IngestRequest normalised = normalise(request, false);
        TargetTable target = targetOf(normalised);
        Schema existing = dispatcher.shouldForward(normalised) ? Schema.EMPTY : dispatcher.schema(target);
        try (BodyBuffer json = new BodyBuffer(budget, home)) {
            Schema declared = SqlFileConverter.toJson(
                    content,
                    target.table(),
                    existing,
                    contentId.claimedAtMicros(),
                    defaultParser().forLargeRows(),
                    json);
            try (BufferedBody body = json.toBody();
                    InputStream rows = body.open()) {
                receive(normalised, null, declared, rows, contentId.id());
            }
        }
    }

    @Nullable
    RowMapping findMapping(IngestRequest request) {
        boolean mapped = request.key() == null && !request.instructions().equals(IngestRequest.NONE);
        return mapped ? policies.find(request.instructions()) : null;
    }

    LoadResult receive(
            IngestRequest sent,
            @Nullable RowMapping mapping,
            Schema declared,
            InputStream json,
            @Nullable String fileId)
            throws IOException {
        IngestRequest request = normalise(sent, mapping != null);
        MessageDigest digest = request.streaming() ? null : ContentHash.newDigest();
        Set<String> storedTables = new LinkedHashSet<>();
        parserThreads.requestStarted();
        try (BodyBuffer buffer = new BodyBuffer(budget, home)) {
            buffer.readFrom(json, limits.bodyBytes(), digest);
            String hash = digest == null ? IngestRequest.NONE : ContentHash.finish(digest);
            try (BufferedBody body = buffer.toBody()) {
                IngestJob job = mapping == null
                        ? new IngestJob(
                                request,
                                List.of(body),
                                JsonBodyReader.into(targetOf(request), declared, parserThreads),
                                null,
                                hash,
                                fileId,
                                storedTables)
                        : newMappedJob(request, mapping, List.of(body), hash, fileId, storedTables);
                return requireLoadedRows(pipeline.run(job).outcome());
            }
        } catch (TarnException failure) {
            if (storedTables.isEmpty() || mapping == null) {
                throw failure;
            }
            throw new TarnException(
                    failure.code(),
                    failure.getMessage() + " Before that, the rows for " + String.join(", ", storedTables)
                            + " were stored.",
                    failure);
        } finally {
            parserThreads.requestFinished();
        }
    }

    void reread(IngestRequest request, Schema types, long arrival, InputStream json, Consumer<RowBatch> reader)
            throws IOException {
        RowMapping mapping = findMapping(request);
        BodyReader rows = mapping == null
                ? JsonBodyReader.into(targetOf(request), Schema.EMPTY, parserThreads)
                : new CompiledMapping(mapping).newReader(targetOf(request), blobs, arrival);
        try (BodyBuffer buffer = new BodyBuffer(budget, home)) {
            buffer.readFrom(json, Long.MAX_VALUE, null);
            try (BufferedBody body = buffer.toBody()) {
                pipeline.reread(
                        new IngestJob(request, List.of(body), rows, null, IngestRequest.NONE, null, Set.of()),
                        types,
                        reader);
            }
        }
    }

    List<String> receiveAll(IngestRequest sent, RowMapping mapping, List<byte[]> messages, Set<String> storedTables)
            throws IOException {
        String[] reasons = new String[messages.size()];
        List<BufferedBody> readable = new ArrayList<>();
        List<Integer> positions = new ArrayList<>();
        for (int i = 0; i < reasons.length; i++) {
            reasons[i] = defaultParser().findError(messages.get(i));
            if (reasons[i].isEmpty()) {
                readable.add(new ByteArrayBody(messages.get(i)));
                positions.add(i);
            }
        }
        Map<Integer, String> rejectionReasons = readable.isEmpty()
                ? Map.of()
                : pipeline.run(newMappedJob(
                                normalise(sent, true), mapping, readable, IngestRequest.NONE, null, storedTables))
                        .reasonsByMessage();
        for (int i = 0; i < reasons.length; i++) {
            if (!reasons[i].isEmpty()) {
                errors.addMessage(mapping.name(), messages.get(i), reasons[i]);
            }
        }
        rejectionReasons.forEach((index, reason) -> reasons[positions.get(index)] = reason);
        return List.of(reasons);
    }

    private IngestJob newMappedJob(
            IngestRequest request,
            RowMapping mapping,
            List<BufferedBody> bodies,
            String hash,
            @Nullable String fileId,
            Set<String> storedTables) {
        CompiledMapping compiled = compiledMappings.get(mapping);
        if (compiled == null) {
            compiled = new CompiledMapping(mapping);
            compiledMappings.put(mapping, compiled);
        }
        BodyReader reader = compiled.newReader(targetOf(request), blobs, Timestamps.now());
        return new IngestJob(request, bodies, reader, mapping.name(), hash, fileId, storedTables);
    }

    private static LoadResult requireLoadedRows(LoadResult result) {
        if (result.rows() == 0 && result.rejected() > 0) {
            throw new TarnException(
                    ErrorCode.BAD_DATA,
                    "No row could be loaded: " + String.join("; ", result.errors()) + ". The "
                            + (result.rejected() == 1 ? "row is" : result.rejected() + " rows are")
                            + " in !err_dir.");
        }
        return result;
    }

    private static IngestRequest normalise(IngestRequest sent, boolean mapped) {
        return new IngestRequest(
                mapped && sent.dbms().isEmpty()
                        ? ""
                        : sent.sender().checkDatabase(IdentifierRules.database(sent.dbms())),
                mapped && sent.table().isEmpty() ? "" : IdentifierRules.table(sent.table()),
                sent.streaming(),
                SafeFileNames.normaliseSource(sent.source()),
                sent.instructions(),
                sent.zone(),
                sent.key(),
                sent.sender());
    }

    private static TargetTable targetOf(IngestRequest request) {
        return new TargetTable(request.dbms(), request.table(), request.source());
    }

    /** Created on first use, so that a starting node does not load the parser's classes. */
    private JsonParserConfig defaultParser() {
        JsonParserConfig config = defaultParser;
        if (config == null) {
            config = JsonParserConfig.defaults(limits);
            defaultParser = config;
        }
        return config;
    }
}
