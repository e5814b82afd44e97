package tarn.ha.repair;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.change.TableChanges;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.ledger.ClusterMember;
import tarn.api.ledger.NetworkTopology;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;
import tarn.api.node.ErrorLog;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.api.store.RepairSource;
import tarn.api.store.RowSet;
import tarn.api.store.RowSpan;
import tarn.columns.codec.BlockCodec;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ReceiptCodec;
import tarn.columns.vector.BlockOps;
import tarn.ha.protocol.OwnCluster;

/** Fetches rows and receipts that are damaged here from the cluster's other members. */
@Component(immediate = true, service = RepairSource.class)
public final class ReplicaRowSource implements RepairSource {
    private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(5);

    private final DatabaseCatalog databases;
    private final TableChanges changes;
    private final NetworkTopology topology;
    private final PeerClient peers;
    private final ErrorLog errors;
    private final Map<List<Object>, String> lastFailures = new ConcurrentHashMap<>();

    @Activate
    public ReplicaRowSource(
            @Reference DatabaseCatalog databases,
            @Reference TableChanges changes,
            @Reference NetworkTopology topology,
            @Reference PeerClient peers,
            @Reference ErrorLog errors) {
        this.databases = databases;
        this.changes = changes;
        this.topology = topology;
        this.peers = peers;
        this.errors = errors;
    }

    @Override
    public Coverage read(String dbms, String table, RowSpan span, List<Column> columns, Consumer<Block> reader) {
        Coverage best = Coverage.PARTIAL;
        Map<Integer, Long> highWaterMarks = databases.highWaterMarks(dbms, table);
        for (ClusterMember member : otherMembers()) {
            RepairRequest request = new RepairRequest(
                    OwnCluster.id(topology),
                    member.id(),
                    dbms,
                    table,
                    span,
                    columns,
                    highWaterMarks,
                    databases.drops(dbms, table),
                    databases
                            .schema(dbms, table)
                            .orElse(Schema.EMPTY)
                            .properties()
                            .history());
            Coverage coverage = fetchRows(member, request, reader);
            if (coverage == Coverage.WHOLE) {
                return coverage;
            }
            best = Collections.max(List.of(best, coverage));
        }
        return best;
    }

    /** True if some member holds one of the database's tables and is not known to lack any of its rows. */
    @Override
    public boolean canRefill(String dbms) {
        return otherMembers().stream()
                .anyMatch(member -> topology.tables().getOrDefault(dbms, Set.of()).stream()
                        .map(table -> RepairRequest.ofTable(OwnCluster.id(topology), member.id(), dbms, table))
                        .map(request -> fetchRows(member, request, block -> {}))
                        .takeWhile(coverage -> coverage != Coverage.UNREACHED)
                        .anyMatch(coverage -> coverage == Coverage.WHOLE));
    }

    @Override
    public boolean readReceipts(String dbms, String table, Consumer<Receipt> reader) {
        boolean reachedAll = true;
        for (ClusterMember member : otherMembers()) {
            byte[] request = RepairRequest.ofTable(OwnCluster.id(topology), member.id(), dbms, table)
                    .encode();
            PeerCall call = PeerCall.of(member.address(), RepairRequest.RECEIPTS_PATH, request, IDLE_TIMEOUT);
            Coverage coverage = tryFetch(
                    member,
                    "receipts",
                    () -> peers.call(call, (headers, body) -> {
                        DataInputStream in = new DataInputStream(new BufferedInputStream(body));
                        for (int length = in.readInt(); length > 0; length = in.readInt()) {
                            deliver(ReceiptCodec.read(new ByteReader(in.readNBytes(length), 0)), reader);
                        }
                        return Coverage.PARTIAL;
                    }));
            reachedAll &= coverage != Coverage.UNREACHED;
        }
        return reachedAll;
    }

    private Coverage fetchRows(ClusterMember member, RepairRequest request, Consumer<Block> reader) {
        PeerCall call = PeerCall.of(member.address(), RepairRequest.PATH, request.encode(), IDLE_TIMEOUT);
        return tryFetch(
                member,
                "rows",
                () -> peers.call(call, (headers, body) -> {
                    // A member that lacks some of this one's changes has rows and values that must not return.
                    RowSet stale = headers.containsKey(RepairRequest.HAS_CHANGES_HEADER)
                                    || HighWaterMarks.ofChanges(request.highWaterMarks())
                                            .isEmpty()
                            ? new RowSet()
                            : changes.staleRows(request.dbms(), request.table(), request.columns());
                    BlockCodec.readAll(body, block -> {
                        deliver(stale.isEmpty() ? block : BlockOps.take(block, stale.positionsOutside(block)), reader);
                        return true;
                    });
                    return body.read() == 1 ? Coverage.WHOLE : Coverage.PARTIAL;
                }));
    }

    private Coverage tryFetch(ClusterMember member, String what, Supplier<Coverage> call) {
        List<Object> subject = List.of(member.id(), what);
        try {
            Coverage coverage = call.get();
            lastFailures.remove(subject);
            return coverage;
        } catch (CompletionException localFailure) {
            throw TarnException.of("store the restored " + what, Objects.requireNonNull(localFailure.getCause()));
        } catch (TarnException failure) {
            String text = "Cannot restore damaged " + what + " from " + member.name() + " yet. " + failure.getMessage();
            if (!text.equals(lastFailures.put(subject, text))) {
                errors.add(text);
            }
            return Coverage.UNREACHED;
        }
    }

    /**
     * Wraps a local failure to store an item, so that it ends the repair and is not mistaken for the member's failure.
     */
    private static <T> void deliver(T item, Consumer<T> reader) {
        try {
            reader.accept(item);
        } catch (TarnException failure) {
            throw new CompletionException(failure);
        }
    }

    private List<ClusterMember> otherMembers() {
        return OwnCluster.members(topology).stream()
                .filter(member -> member.id() != topology.memberId())
                .toList();
    }
}
