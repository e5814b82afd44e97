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
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.error.TarnException;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.Member;
import tarn.api.ledger.Topology;
import tarn.api.net.PeerCall;
import tarn.api.net.Peers;
import tarn.api.node.ErrorLog;
import tarn.api.store.Databases;
import tarn.api.store.Receipt;
import tarn.api.store.RowSource;
import tarn.api.store.RowSpan;
import tarn.columns.codec.BlockCodec;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ReceiptCodec;

/** Fetches rows and receipts that are damaged here from the cluster's other members. */
@Component(immediate = true, service = RowSource.class)
public final class ReplicaRowSource implements RowSource {
    private static final Duration SILENCE = Duration.ofSeconds(5);

    private final Databases databases;
    private final Topology topology;
    private final Peers peers;
    private final ErrorLog errors;
    private final Map<List<Object>, String> lastFailures = new ConcurrentHashMap<>();

    @Activate
    public ReplicaRowSource(
            @Reference Databases databases,
            @Reference Topology topology,
            @Reference Peers peers,
            @Reference ErrorLog errors) {
        this.databases = databases;
        this.topology = topology;
        this.peers = peers;
        this.errors = errors;
    }

    @Override
    public Coverage read(String dbms, String table, RowSpan span, List<Column> columns, Consumer<Block> reader) {
        Coverage best = Coverage.PARTIAL;
        Map<Integer, Long> holdings = databases.holdings(dbms, table);
        for (Member member : others()) {
            RepairRequest request = new RepairRequest(
                    clusterId(), member.id(), dbms, table, span, columns, holdings, databases.drops(dbms, table));
            Coverage given = ask(member, request, reader);
            if (given == Coverage.WHOLE) {
                return given;
            }
            best = Collections.max(List.of(best, given));
        }
        return best;
    }

    /** It can if a member holds one of the database's tables, and knows of no rows that it lacks. */
    @Override
    public boolean canRefill(String dbms) {
        return others().stream()
                .anyMatch(member -> topology.tables().getOrDefault(dbms, Set.of()).stream()
                        .map(table -> RepairRequest.ofTable(clusterId(), member.id(), dbms, table))
                        .map(request -> ask(member, request, block -> {}))
                        .takeWhile(given -> given != Coverage.UNREACHED)
                        .anyMatch(given -> given == Coverage.WHOLE));
    }

    @Override
    public boolean readReceipts(String dbms, String table, Consumer<Receipt> reader) {
        boolean reachedAll = true;
        for (Member member : others()) {
            byte[] request =
                    RepairRequest.ofTable(clusterId(), member.id(), dbms, table).encode();
            PeerCall call = PeerCall.of(member.address(), RepairRequest.RECEIPTS_PATH, request, SILENCE);
            Coverage given = attempt(
                    member,
                    "receipts",
                    () -> peers.call(call, (headers, body) -> {
                        DataInputStream in = new DataInputStream(new BufferedInputStream(body));
                        for (int length = in.readInt(); length > 0; length = in.readInt()) {
                            deliver(ReceiptCodec.read(new ByteReader(in.readNBytes(length), 0)), reader);
                        }
                        return Coverage.PARTIAL;
                    }));
            reachedAll &= given != Coverage.UNREACHED;
        }
        return reachedAll;
    }

    private Coverage ask(Member member, RepairRequest request, Consumer<Block> reader) {
        PeerCall call = PeerCall.of(member.address(), RepairRequest.PATH, request.encode(), SILENCE);
        return attempt(
                member,
                "rows",
                () -> peers.call(call, (headers, body) -> {
                    BlockCodec.readAll(body, block -> {
                        deliver(block, reader);
                        return true;
                    });
                    return body.read() == 1 ? Coverage.WHOLE : Coverage.PARTIAL;
                }));
    }

    private Coverage attempt(Member member, String what, Supplier<Coverage> call) {
        List<Object> subject = List.of(member.id(), what);
        try {
            Coverage given = call.get();
            lastFailures.remove(subject);
            return given;
        } catch (CompletionException own) {
            throw TarnException.of("store the restored " + what, Objects.requireNonNull(own.getCause()));
        } catch (TarnException failure) {
            String text = "Cannot restore damaged " + what + " from " + member.name() + " yet. " + failure.getMessage();
            if (!text.equals(lastFailures.put(subject, text))) {
                errors.add(text);
            }
            return Coverage.UNREACHED;
        }
    }

    /** A failure to take what came must end the repair, and not pass for the member's. */
    private static <T> void deliver(T item, Consumer<T> reader) {
        try {
            reader.accept(item);
        } catch (TarnException failure) {
            throw new CompletionException(failure);
        }
    }

    private String clusterId() {
        return topology.ownCluster().map(Cluster::id).orElse("");
    }

    private List<Member> others() {
        return topology.ownCluster().map(Cluster::members).orElse(List.of()).stream()
                .filter(member -> member.id() != topology.memberId())
                .toList();
    }
}
