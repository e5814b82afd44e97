package tarn.ha.repair;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Right;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.ledger.NetworkTopology;
import tarn.api.replication.Replication;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.DropRecord;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.api.store.RowSpan;
import tarn.columns.codec.BlockCodec;
import tarn.columns.codec.ByteWriter;
import tarn.columns.codec.ReceiptCodec;
import tarn.ha.protocol.OwnCluster;

/** Gives a replica the rows and receipts that it has lost, as far as they can be read here. */
@Component(immediate = true, service = Endpoint.class)
public final class RepairEndpoint implements Endpoint {
    private static final List<Route> ROUTES = List.of(
            Route.peer(RepairRequest.PATH, Right.WRITER), Route.peer(RepairRequest.RECEIPTS_PATH, Right.WRITER));
    private static final int RECEIPT_PAGE_SIZE = 1_000;
    private static final int MAX_REQUEST_BYTES = 8 << 20;

    private final DatabaseCatalog databases;
    private final NetworkTopology topology;
    private final Replication replication;

    @Activate
    public RepairEndpoint(
            @Reference DatabaseCatalog databases,
            @Reference NetworkTopology topology,
            @Reference Replication replication) {
        this.databases = databases;
        this.topology = topology;
        this.replication = replication;
    }

    @Override
    public List<Route> routes() {
        return ROUTES;
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        RepairRequest request = RepairRequest.decode(exchange.body().readNBytes(MAX_REQUEST_BYTES));
        OwnCluster.requireAddressedHere(topology, request.cluster(), request.to());
        Optional<Schema> schema = schema(request);
        if (exchange.path().equals(RepairRequest.RECEIPTS_PATH)) {
            DataOutputStream out = new DataOutputStream(
                    new BufferedOutputStream(exchange.output().open("application/octet-stream", Map.of())));
            if (schema.isPresent()) {
                for (int origin :
                        databases.lastRowIds(request.dbms(), request.table()).keySet()) {
                    sendReceipts(request, origin, out);
                }
            }
            out.writeInt(0);
            out.flush();
            return;
        }
        schema.ifPresent(stored -> requireSameDropsAndTypes(request, stored));
        Map<Integer, Long> marks = schema.isPresent() ? marks(request) : Map.of();
        boolean hasChanges = HighWaterMarks.covers(marks, HighWaterMarks.ofChanges(request.highWaterMarks()));
        boolean complete = schema.isPresent()
                && HighWaterMarks.covers(marks, request.highWaterMarks())
                && replication
                        .completeness(request.dbms(), request.table(), Set.of())
                        .behind()
                        .isEmpty();
        OutputStream out = exchange.output()
                .open(
                        "application/octet-stream",
                        hasChanges ? Map.of(RepairRequest.HAS_CHANGES_HEADER, "true") : Map.of());
        if (schema.isPresent()) {
            // A change that the caller lacks may have moved a row's time out of the span.
            RowSpan span = request.span();
            boolean byTime = span.times() != null && callerHasAllChanges(request);
            complete &= sendRows(request, byTime ? span : new RowSpan(span.first(), span.last(), null), out);
            complete &= !byTime || callerHasAllChanges(request);
        }
        BlockCodec.writeEnd(out);
        out.write(complete ? 1 : 0);
    }

    private Map<Integer, Long> marks(RepairRequest request) {
        return databases.highWaterMarks(request.dbms(), request.table());
    }

    private boolean callerHasAllChanges(RepairRequest request) {
        return HighWaterMarks.covers(request.highWaterMarks(), HighWaterMarks.ofChanges(marks(request)));
    }

    private Optional<Schema> schema(RepairRequest request) {
        try {
            return databases.connected().stream()
                            .anyMatch(database -> database.name().equals(request.dbms()))
                    ? databases.schema(request.dbms(), request.table())
                    : Optional.empty();
        } catch (TarnException failure) {
            if (failure.code() == ErrorCode.DAMAGED) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    /** Refuses with BUSY until replication has brought the caller's drops and column types here. */
    private void requireSameDropsAndTypes(RepairRequest request, Schema stored) {
        List<DropRecord> applied = databases.drops(request.dbms(), request.table());
        boolean dropped =
                request.drops().stream().allMatch(drop -> applied.stream().anyMatch(own -> own.includes(drop)));
        boolean wideEnough = new Schema(request.columns(), stored.properties())
                .withColumns(stored.columns())
                .columns()
                .containsAll(request.columns());
        boolean sameColumns =
                request.history().equals(stored.properties().history()) || Column.SYSTEM.containsAll(request.columns());
        if (!dropped || !wideEnough || !sameColumns) {
            throw new TarnException(
                    ErrorCode.BUSY, "The two members have yet to agree on the table's drops, columns and types.");
        }
    }

    private boolean sendRows(RepairRequest request, RowSpan span, OutputStream out) throws IOException {
        List<String> names = request.columns().stream().map(Column::name).toList();
        try {
            return databases.scanReadable(
                    request.dbms(), request.table(), span.condition(), request.columns(), block -> {
                        try {
                            BlockCodec.write(out, new Block(block.rows(), names, block.vectors()));
                            return true;
                        } catch (IOException failure) {
                            throw new UncheckedIOException(failure);
                        }
                    });
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        }
    }

    private void sendReceipts(RepairRequest request, int origin, DataOutputStream out) throws IOException {
        for (long after = -1; ; ) {
            List<Receipt> page =
                    databases.receiptsAfter(request.dbms(), request.table(), origin, after, RECEIPT_PAGE_SIZE);
            for (Receipt receipt : page) {
                ByteWriter writer = new ByteWriter();
                ReceiptCodec.write(writer, receipt);
                byte[] bytes = writer.toArray();
                out.writeInt(bytes.length);
                out.write(bytes);
            }
            if (page.size() < RECEIPT_PAGE_SIZE) {
                return;
            }
            // Pages overlap, since a batch without rows ends at the same row as the one before it.
            after = Math.max(after + 1, page.get(page.size() - 1).lastRowId() - 1);
        }
    }
}
