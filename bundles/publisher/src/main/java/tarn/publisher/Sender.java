package tarn.publisher;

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
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.Delivery;
import tarn.api.load.Forwarder;
import tarn.api.load.Intake;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.Peers;
import tarn.kit.Json;

/** Makes the calls to operators, and reports what they refuse. */
final class Sender {
    private static final Duration READY_PATIENCE = Duration.ofSeconds(2);
    private static final Duration BATCH_PATIENCE = Duration.ofSeconds(5);
    private static final int COPY_BYTES = 64 << 10;

    /** Sending the same rows again would not help. */
    private static final Set<ErrorCode> FINAL = Set.of(
            ErrorCode.BAD_DATA,
            ErrorCode.TOO_LARGE,
            ErrorCode.BAD_OPTION,
            ErrorCode.BAD_SYNTAX,
            ErrorCode.UNKNOWN_TABLE);

    /** The node turned the call away before reading it. */
    private static final Set<ErrorCode> TURNED_AWAY =
            Set.of(ErrorCode.NOT_AVAILABLE, ErrorCode.NOT_FOUND, ErrorCode.FORBIDDEN);

    /** What became of one attempt. */
    enum Fate {
        DELIVERED,
        /** For good. The rows are in the error directory. */
        REFUSED,
        /** The operator certainly has none of it. */
        UNSENT,
        /** The operator answered with a failure, and may have it. */
        FAILED,
        /** The operator fell silent, and may have it. */
        LOST
    }

    private final Peers peers;
    private final Intake intake;
    private final Spool spool;
    private final Tally tally;
    private final Cancellation closing = new Cancellation();

    Sender(Peers peers, Intake intake, Spool spool, Tally tally) {
        this.peers = peers;
        this.intake = intake;
        this.spool = spool;
        this.tally = tally;
    }

    /** The first member that is taking rows. */
    Optional<Address> findReady(Target target, List<Address> members) {
        String trouble = "";
        for (Address member : members) {
            Map<String, String> headers = Map.of(Forwarder.CLUSTER, target.cluster());
            try {
                peers.call(
                        new PeerCall(
                                member,
                                Forwarder.READY_PATH,
                                PeerCall.NODE,
                                headers,
                                out -> {},
                                READY_PATIENCE,
                                closing),
                        (replied, body) -> true);
                tally.recovered(target.toString());
                return Optional.of(member);
            } catch (TarnException failure) {
                trouble += " " + naming(member, failure).getMessage();
            }
        }
        tally.trouble(target.toString(), trouble.strip());
        return Optional.empty();
    }

    /**
     * @param inline the body, unless the batch has a file
     * @param first whether this node has certainly not sent it before
     */
    Fate send(SpooledBatch batch, byte[] inline, boolean first, Address to) throws IOException {
        JsonNode reply;
        try {
            reply = peers.call(call(batch, inline, to), (headers, body) -> Json.tree(body));
        } catch (TarnException failure) {
            if (!FINAL.contains(failure.code())) {
                tally.trouble(batch.lane().tableName(), naming(to, failure).getMessage());
                return fateOf(failure);
            }
            setAside(batch, inline, naming(to, failure));
            return Fate.REFUSED;
        }
        tally.recovered(batch.lane().tableName());
        if (first && batch.delivery().streaming() && reply.path("duplicate").asBoolean()) {
            setAside(
                    batch,
                    inline,
                    new TarnException(
                            ErrorCode.BAD_DATA,
                            "A copy of this publisher has delivered this batch, perhaps before its last rows had joined it. The"
                                    + " cluster's tsd_info says how many rows it has under the file_hash " + batch.key()
                                    + ". Send any later ones again."));
            return Fate.REFUSED;
        }
        // Any other duplicate is a retry, whose first reply was lost.
        if (batch.repeatable() && reply.path("duplicate").asBoolean()) {
            return Fate.DELIVERED;
        }
        long rejected = reply.path("rejected").asLong();
        if (rejected > 0) {
            List<String> reasons = new ArrayList<>();
            reply.path("errors").forEach(reason -> reasons.add(reason.asText()));
            String report = "Operator " + to + " kept them in its !err_dir: " + String.join("; ", reasons);
            intake.setAside(batch.lane().tableName(), Json.bytes(reply), report);
            tally.refused(batch.lane(), rejected, report);
        }
        tally.delivered(batch.lane(), batch.amount().rows() - rejected);
        return Fate.DELIVERED;
    }

    /** Puts a batch that will never be delivered in the error directory. */
    void setAside(SpooledBatch batch, byte[] inline, TarnException reason) throws IOException {
        try (InputStream body = open(batch, inline)) {
            intake.setAside(batch.delivery(), body, reason);
        }
        tally.refused(batch.lane(), batch.amount().rows(), reason.getMessage());
    }

    /** Breaks the calls under way, which leaves their batches in doubt. */
    void close() {
        tally.silence();
        closing.cancel(new TarnException(ErrorCode.CANCELLED, "The publisher is stopping."));
    }

    private static Fate fateOf(TarnException failure) {
        if (failure.getCause() instanceof ConnectException || TURNED_AWAY.contains(failure.code())) {
            return Fate.UNSENT;
        }
        return failure.code() == ErrorCode.UNREACHABLE ? Fate.LOST : Fate.FAILED;
    }

    private PeerCall call(SpooledBatch batch, byte[] inline, Address to) {
        Delivery delivery = batch.delivery();
        Map<String, String> headers = Map.of(
                "dbms",
                delivery.dbms(),
                "table",
                delivery.table(),
                "streaming",
                Boolean.toString(delivery.streaming()),
                "source",
                delivery.source(),
                "instructions",
                delivery.instructions(),
                "zone",
                delivery.zone().getId(),
                "key",
                batch.key(),
                Forwarder.CLUSTER,
                Objects.requireNonNull(batch.lane().target()).cluster());
        PeerCall.Content content = out -> {
            try (InputStream body = open(batch, inline)) {
                body.transferTo(out);
            }
        };
        return new PeerCall(to, Forwarder.BATCH_PATH, PeerCall.NODE, headers, content, BATCH_PATIENCE, closing);
    }

    private InputStream open(SpooledBatch batch, byte[] inline) throws IOException {
        return batch.file().isEmpty()
                ? new ByteArrayInputStream(inline)
                : new BufferedInputStream(Files.newInputStream(spool.fileOf(batch)), COPY_BYTES);
    }

    private static TarnException naming(Address operator, TarnException failure) {
        return failure.code() == ErrorCode.UNREACHABLE
                ? failure
                : new TarnException(failure.code(), "Operator " + operator + ": " + failure.getMessage(), failure);
    }
}
