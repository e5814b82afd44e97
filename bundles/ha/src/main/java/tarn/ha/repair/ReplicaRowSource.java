package tarn.ha.repair;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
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
import tarn.api.store.RowSource;
import tarn.api.store.RowSpan;
import tarn.columns.codec.BlockCodec;

/** Fetches rows that are damaged here from the cluster's other members. */
@Component(immediate = true, service = RowSource.class)
public final class ReplicaRowSource implements RowSource {
    private static final Duration SILENCE = Duration.ofSeconds(5);

    private final Databases databases;
    private final Topology topology;
    private final Peers peers;
    private final ErrorLog errors;
    private final Map<Integer, String> lastFailures = new ConcurrentHashMap<>();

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
        RowSpan none = new RowSpan(0, 0, null);
        List<Column> ids = List.of(Column.ROW_ID);
        return others().stream()
                .anyMatch(member -> topology.tables().getOrDefault(dbms, Set.of()).stream()
                        .map(table -> new RepairRequest(
                                clusterId(), member.id(), dbms, table, none, ids, Map.of(), List.of()))
                        .map(request -> ask(member, request, block -> {}))
                        .takeWhile(given -> given != Coverage.UNREACHED)
                        .anyMatch(given -> given == Coverage.WHOLE));
    }

    private Coverage ask(Member member, RepairRequest request, Consumer<Block> reader) {
        try {
            Coverage given = peers.call(
                    PeerCall.of(member.address(), RepairRequest.PATH, request.encode(), SILENCE), (headers, body) -> {
                        BlockCodec.readAll(body, block -> {
                            deliver(block, reader);
                            return true;
                        });
                        return body.read() == 1 ? Coverage.WHOLE : Coverage.PARTIAL;
                    });
            lastFailures.remove(member.id());
            return given;
        } catch (CompletionException own) {
            throw TarnException.of("store the restored rows", Objects.requireNonNull(own.getCause()));
        } catch (TarnException failure) {
            String text = "Cannot restore damaged rows from " + member.name() + " yet. " + failure.getMessage();
            if (!text.equals(lastFailures.put(member.id(), text))) {
                errors.add(text);
            }
            return Coverage.UNREACHED;
        }
    }

    /** A failure to take a block must end the repair, and not pass for the member's. */
    private static void deliver(Block block, Consumer<Block> reader) {
        try {
            reader.accept(block);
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
