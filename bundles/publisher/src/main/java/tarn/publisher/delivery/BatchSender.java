package tarn.publisher.delivery;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import tarn.api.command.Cancellation;
import tarn.api.decode.InputOptions;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.BatchForwarder;
import tarn.api.load.IngestRequest;
import tarn.api.load.RetryIdentity;
import tarn.api.load.RowIntake;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;
import tarn.kit.json.Json;
import tarn.kit.load.InputOptionsCodec;
import tarn.publisher.spool.DeliveryTarget;
import tarn.publisher.spool.PublisherSpool;
import tarn.publisher.spool.SpooledBatch;

/** Probes operators and sends them batches. Rows that they refuse go to the error directory. */
public final class BatchSender {
    private static final Duration READY_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration BATCH_TIMEOUT = Duration.ofSeconds(5);
    private static final int BUFFER_BYTES = 64 << 10;

    /** Sending the same rows again would not help. */
    private static final Set<ErrorCode> PERMANENT_ERRORS = Set.of(
            ErrorCode.BAD_DATA,
            ErrorCode.TOO_LARGE,
            ErrorCode.BAD_OPTION,
            ErrorCode.BAD_SYNTAX,
            ErrorCode.UNKNOWN_TABLE);

    /** The node refused the call before it read the body. */
    private static final Set<ErrorCode> NOT_READ_ERRORS =
            Set.of(ErrorCode.NOT_AVAILABLE, ErrorCode.NOT_FOUND, ErrorCode.FORBIDDEN);

    /** The node does not know the path for formats, or lacks the decoder. */
    private static final Set<ErrorCode> UNSUPPORTED_ERRORS = Set.of(ErrorCode.NOT_FOUND, ErrorCode.NOT_AVAILABLE);

    /** The result of one attempt. */
    enum SendResult {
        DELIVERED,
        /** Refused permanently. The rows are in the error directory. */
        REFUSED,
        /** The operator certainly did not store the batch. */
        UNSENT,
        /** The operator cannot read its format yet, and has none of it. It may take other batches. */
        UNSUPPORTED,
        /** The operator answered with a failure, and may have it. */
        FAILED,
        /** The operator stopped answering, and may have it. */
        NO_REPLY;

        /** Whether the batch leaves the spool. */
        boolean isFinal() {
            return this == DELIVERED || this == REFUSED;
        }

        boolean isUnsent() {
            return this == UNSENT || this == UNSUPPORTED;
        }
    }

    private final PeerClient peers;
    private final RowIntake intake;
    private final PublisherSpool spool;
    private final PublisherStatistics statistics;
    private final Cancellation closing = new Cancellation();

    public BatchSender(PeerClient peers, RowIntake intake, PublisherSpool spool, PublisherStatistics statistics) {
        this.peers = peers;
        this.intake = intake;
        this.spool = spool;
        this.statistics = statistics;
    }

    /** The first member that is taking rows. */
    Optional<Address> findReady(DeliveryTarget target, List<Address> members) {
        String errors = "";
        for (Address member : members) {
            Map<String, String> headers = Map.of(BatchForwarder.CLUSTER, target.cluster());
            try {
                peers.call(
                        new PeerCall(
                                member,
                                BatchForwarder.READY_PATH,
                                PeerCall.NODE,
                                headers,
                                out -> {},
                                READY_TIMEOUT,
                                closing),
                        (replied, body) -> true);
                statistics.clearError(target.toString());
                return Optional.of(member);
            } catch (TarnException failure) {
                errors += " " + withOperatorAddress(member, failure).getMessage();
            }
        }
        statistics.reportError(target.toString(), errors.strip());
        return Optional.empty();
    }

    SendResult send(SendScheduler.ScheduledSend send, Address to) throws IOException {
        SpooledBatch batch = send.batch();
        byte[] inlineBody = send.inlineBody();
        JsonNode reply;
        try {
            reply = peers.call(batchCall(batch, inlineBody, send.retry(), to), (headers, body) -> Json.tree(body));
        } catch (TarnException failure) {
            if (!isPlainJson(batch) && UNSUPPORTED_ERRORS.contains(failure.code())) {
                statistics.reportError(batch.queue().tableName(), unsupportedReason(to, failure));
                return SendResult.UNSUPPORTED;
            }
            if (!PERMANENT_ERRORS.contains(failure.code())) {
                statistics.reportError(
                        batch.queue().tableName(),
                        withOperatorAddress(to, failure).getMessage());
                return resultOf(failure);
            }
            reject(batch, inlineBody, withOperatorAddress(to, failure));
            return SendResult.REFUSED;
        }
        statistics.clearError(batch.queue().tableName());
        if (send.firstAttempt()
                && batch.request().streaming()
                && reply.path("duplicate").asBoolean()) {
            reject(
                    batch,
                    inlineBody,
                    new TarnException(
                            ErrorCode.BAD_DATA,
                            "A copy of this publisher has delivered this batch, perhaps before its last rows had joined it. The"
                                    + " cluster's tsd_info says how many rows it has under the file_hash " + batch.key()
                                    + ". Send any later ones again."));
            return SendResult.REFUSED;
        }
        // Any other duplicate is a retry, whose first reply was lost.
        if (batch.repeatable() && reply.path("duplicate").asBoolean()) {
            return SendResult.DELIVERED;
        }
        long rejected = reply.path("rejected").asLong();
        if (rejected > 0) {
            List<String> reasons = new ArrayList<>();
            reply.path("errors").forEach(reason -> reasons.add(reason.asText()));
            String report = "Operator " + to + " kept them in its !err_dir: " + String.join("; ", reasons);
            intake.saveRejected(batch.queue().tableName(), Json.toBytes(reply), report);
            statistics.recordRefused(batch.queue(), rejected, report);
        }
        statistics.recordDelivered(batch.queue(), batch.size().rows() - rejected);
        return SendResult.DELIVERED;
    }

    /** Puts a batch that will never be delivered in the error directory. */
    void reject(SpooledBatch batch, byte[] inlineBody, TarnException reason) throws IOException {
        try (InputStream body = openBody(batch, inlineBody)) {
            intake.saveRejected(batch.request(), body, reason);
        }
        statistics.recordRefused(batch.queue(), batch.size().rows(), reason.getMessage());
    }

    /** Cancels the calls in flight. Their batches keep their targets, since they may have arrived. */
    void close() {
        statistics.stopReportingErrors();
        closing.cancel(new TarnException(ErrorCode.CANCELLED, "The publisher is stopping."));
    }

    private static boolean isPlainJson(SpooledBatch batch) {
        return batch.request().input().equals(InputOptions.JSON);
    }

    private static String unsupportedReason(Address operator, TarnException failure) {
        return failure.code() == ErrorCode.NOT_FOUND
                ? "Operator " + operator
                        + " takes only plain JSON, and these rows are mapped, or have another format or"
                        + " options. They wait in the spool until it is upgraded."
                : String.valueOf(withOperatorAddress(operator, failure).getMessage());
    }

    private static SendResult resultOf(TarnException failure) {
        if (failure.getCause() instanceof ConnectException || NOT_READ_ERRORS.contains(failure.code())) {
            return SendResult.UNSENT;
        }
        return failure.code() == ErrorCode.UNREACHABLE ? SendResult.NO_REPLY : SendResult.FAILED;
    }

    private PeerCall batchCall(SpooledBatch batch, byte[] inlineBody, RetryIdentity retry, Address to) {
        IngestRequest request = batch.request();
        Map<String, String> headers = Map.of(
                "dbms",
                request.dbms(),
                "table",
                request.table(),
                "streaming",
                Boolean.toString(request.streaming()),
                "source",
                request.source(),
                "instructions",
                request.instructions(),
                "zone",
                request.zone().getId(),
                "key",
                batch.key(),
                RetryIdentity.HEADER,
                retry.text(),
                BatchForwarder.INPUT,
                InputOptionsCodec.encode(request.input()),
                BatchForwarder.CLUSTER,
                Objects.requireNonNull(batch.queue().target()).cluster());
        PeerCall.BodyWriter bodyWriter = out -> {
            try (InputStream body = openBody(batch, inlineBody)) {
                body.transferTo(out);
            }
        };
        String path = isPlainJson(batch) ? BatchForwarder.BATCH_PATH : BatchForwarder.FORMATTED_BATCH_PATH;
        return new PeerCall(to, path, PeerCall.NODE, headers, bodyWriter, BATCH_TIMEOUT, closing);
    }

    private InputStream openBody(SpooledBatch batch, byte[] inlineBody) throws IOException {
        return batch.file().isEmpty()
                ? new ByteArrayInputStream(inlineBody)
                : new BufferedInputStream(Files.newInputStream(spool.fileOf(batch)), BUFFER_BYTES);
    }

    private static TarnException withOperatorAddress(Address operator, TarnException failure) {
        return failure.code() == ErrorCode.UNREACHABLE
                ? failure
                : new TarnException(failure.code(), "Operator " + operator + ": " + failure.getMessage(), failure);
    }
}
