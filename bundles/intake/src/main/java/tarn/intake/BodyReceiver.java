package tarn.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.security.MessageDigest;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.BufferedBody;
import tarn.api.load.IngestRequest;
import tarn.api.load.LoadPreview;
import tarn.api.load.LoadResult;
import tarn.api.load.RowBatch;
import tarn.api.load.RowMapping;
import tarn.api.node.Home;
import tarn.columns.time.Timestamps;
import tarn.intake.body.BodyBuffer;
import tarn.intake.body.IntakeMemory;
import tarn.intake.decode.ParserThreads;
import tarn.intake.json.BrokenJsonLines;
import tarn.intake.json.JsonParserConfig;
import tarn.intake.rejection.ErrorDirectory;
import tarn.intake.rejection.ErrorFileName;
import tarn.intake.rejection.RejectedRows;
import tarn.intake.text.BodyText;
import tarn.kit.io.ContentHash;

/** Buffers the body of a request or a watched file as UTF-8, and runs it through the pipeline. */
final class BodyReceiver {
    private final IngestJobFactory jobs;
    private final IngestPipeline pipeline;
    private final BodyParser parser;
    private final ErrorDirectory errors;
    private final ParserThreads parserThreads;
    private final IntakeMemory budget;
    private final Home home;

    /** Uses a body, which is valid until it returns. */
    interface BufferedBodyHandler<T> {
        T handle(BufferedBody body, String hash) throws IOException;
    }

    BodyReceiver(
            IngestJobFactory jobs,
            IngestPipeline pipeline,
            BodyParser parser,
            ErrorDirectory errors,
            ParserThreads parserThreads,
            IntakeMemory budget,
            Home home) {
        this.jobs = jobs;
        this.pipeline = pipeline;
        this.parser = parser;
        this.errors = errors;
        this.parserThreads = parserThreads;
        this.budget = budget;
        this.home = home;
    }

    LoadResult receive(IngestRequest sent, InputStream content) throws IOException {
        return receive(jobs.check(sent, jobs.findMapping(sent)), content, !sent.streaming(), "");
    }

    /** Receives a mapped POST. It is streamed, but unlike a streaming PUT it may be a resend. */
    LoadResult receivePosted(IngestRequest sent, RowMapping mapping, String topic, InputStream content)
            throws IOException {
        return receive(
                jobs.check(sent, mapping).withTopics(List.of(topic)),
                content,
                true,
                topic.isEmpty() ? mapping.name() : topic);
    }

    /**
     * Loads a watched file, or a piece of one.
     *
     * @return the options that were detected, for the file's next piece
     */
    Map<String, String> receiveFile(IngestJobFactory.CheckedRequest checked, InputStream content, FileLoad file)
            throws IOException {
        return withBody(checked, content, true, bodyLimit(), (body, hash) -> {
            BodyIdentity identity = new BodyIdentity(hash, true, "", file.id());
            try {
                return run(checked, body, identity).foundOptions();
            } catch (TarnException failure) {
                if (!file.skipsBrokenLines() || !JsonParserConfig.isSyntaxError(failure)) {
                    throw failure;
                }
                return runValidLines(checked, body, identity)
                        .orElseThrow(() -> failure)
                        .foundOptions();
            }
        });
    }

    /** Buffers a body as UTF-8 for a look at it. */
    <T> T withText(IngestJobFactory.CheckedRequest checked, InputStream content, BufferedBodyHandler<T> handler)
            throws IOException {
        return withBody(checked, content, false, bodyLimit(), handler);
    }

    LoadPreview preview(IngestRequest sent, InputStream content) throws IOException {
        IngestJobFactory.CheckedRequest checked = jobs.check(sent, jobs.findMapping(sent));
        return withBody(checked, content, false, bodyLimit(), (body, hash) -> {
            try (IngestJob job = jobs.newJob(checked, List.of(body), BodyIdentity.NONE, Timestamps.now(), true)) {
                return pipeline.preview(job);
            }
        });
    }

    void reread(IngestRequest request, Schema types, long arrival, InputStream content, Consumer<RowBatch> reader)
            throws IOException {
        IngestJobFactory.CheckedRequest checked = jobs.check(request, jobs.findMapping(request));
        withBody(checked, content, false, Long.MAX_VALUE, (body, hash) -> {
            try (IngestJob job = jobs.newJob(checked, List.of(body), BodyIdentity.NONE, arrival, false)) {
                pipeline.reread(job, types, reader);
                return hash;
            }
        });
    }

    private LoadResult receive(
            IngestJobFactory.CheckedRequest checked, InputStream content, boolean mayBeResend, String topic)
            throws IOException {
        boolean needsHash = mayBeResend || !checked.request().idempotencyKey().isEmpty();
        return withBody(
                checked,
                content,
                needsHash,
                bodyLimit(),
                (body, hash) -> run(checked, body, new BodyIdentity(hash, mayBeResend, topic, null))
                        .outcome());
    }

    /** The hash is that of the bytes as they were sent. */
    private <T> T withBody(
            IngestJobFactory.CheckedRequest checked,
            InputStream content,
            boolean needsHash,
            long limit,
            BufferedBodyHandler<T> handler)
            throws IOException {
        MessageDigest digest = needsHash ? ContentHash.newDigest() : null;
        parserThreads.requestStarted();
        try (BufferedBody body = buffer(content, checked.charset(), limit, digest)) {
            return handler.handle(body, digest == null ? IngestRequest.NONE : ContentHash.finish(digest));
        } finally {
            parserThreads.requestFinished();
        }
    }

    private BufferedBody buffer(InputStream content, Charset charset, long limit, @Nullable MessageDigest digest)
            throws IOException {
        try (BodyBuffer received = new BodyBuffer(budget, home)) {
            received.readFrom(content, limit, digest);
            if (charset.equals(UTF_8)) {
                return received.toBody();
            }
            try (BufferedBody sent = received.toBody();
                    InputStream bytes = sent.open();
                    BodyBuffer utf8 = new BodyBuffer(budget, home)) {
                BodyText.toUtf8(bytes, charset, utf8);
                return utf8.toBody();
            }
        }
    }

    private IngestPipeline.IngestResult run(
            IngestJobFactory.CheckedRequest checked, BufferedBody body, BodyIdentity identity) throws IOException {
        Set<String> storedTables = new LinkedHashSet<>();
        try (IngestJob job = jobs.newJob(checked, List.of(body), identity, Timestamps.now(), false)) {
            IngestPipeline.IngestResult result = pipeline.run(job, storedTables);
            requireLoadedRows(result.outcome());
            return result;
        } catch (TarnException failure) {
            if (storedTables.isEmpty()) {
                throw failure;
            }
            throw new TarnException(
                    failure.code(),
                    failure.getMessage() + " Before that, the rows for " + String.join(", ", storedTables)
                            + " were stored.",
                    failure);
        }
    }

    /**
     * Loads a file of JSON lines without its broken ones, so that the archive and the publisher get valid JSON. Empty
     * if the file is not JSON lines.
     */
    private Optional<IngestPipeline.IngestResult> runValidLines(
            IngestJobFactory.CheckedRequest checked, BufferedBody body, BodyIdentity identity) throws IOException {
        try (BodyBuffer validLines = new BodyBuffer(budget, home);
                RejectedRows broken = new RejectedRows(budget, home)) {
            if (!BrokenJsonLines.separate(
                    body, parser.defaultConfig(), validLines, (reason, line) -> broken.addText(null, reason, line))) {
                return Optional.empty();
            }
            try (BufferedBody valid = validLines.toBody()) {
                IngestPipeline.IngestResult result = run(checked, valid, identity);
                // The file's other bad rows are saved under its own hash.
                String hash = ContentHash.of(identity.hash());
                IngestRequest request = checked.request();
                broken.saveTo(errors, ErrorFileName.of(request, request.table(), hash, "json"), Set.of(), false);
                return Optional.of(result);
            }
        }
    }

    private long bodyLimit() {
        return parser.defaultConfig().limits().bodyBytes();
    }

    private static void requireLoadedRows(LoadResult result) {
        if (result.rows() == 0 && result.rejected() > 0) {
            throw new TarnException(
                    ErrorCode.BAD_DATA,
                    "No row could be loaded: " + String.join("; ", result.errors()) + ". The "
                            + (result.rejected() == 1 ? "row is" : result.rejected() + " rows are")
                            + " in !err_dir.");
        }
    }
}
