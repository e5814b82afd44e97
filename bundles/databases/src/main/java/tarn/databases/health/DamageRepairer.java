package tarn.databases.health;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.ErrorLog;
import tarn.api.store.DamageReport;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.Receipt;
import tarn.api.store.RepairResult;
import tarn.api.store.RepairSource;
import tarn.api.store.RowSpan;
import tarn.api.wiring.Switchboard;
import tarn.databases.connection.DropLog;
import tarn.kit.Options;
import tarn.kit.Worker;
import tarn.kit.schema.IdentifierRules;

/** Repairs known damage in the background, and provides the command {@code discard damaged rows}. */
@Component(immediate = true, service = Commands.class)
public final class DamageRepairer implements Commands {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

    /** An attempt can be expensive, so the delay doubles after each failure, up to this. */
    private static final Duration MAX_BACKOFF = Duration.ofSeconds(30);

    /** Detecting a fault in the file, rebuilding the file and restoring its rows each take one round. */
    private static final int MAX_ROUNDS = 4;

    private final Switchboard switchboard;
    private final DatabaseCatalog databases;
    private final ErrorLog errors;
    private final Worker worker;
    private final Map<String, RepairAttempt> lastAttempts = new HashMap<>();

    private record RepairAttempt(List<DamageReport> damage, long nanos, Duration backoff) {}

    @Activate
    public DamageRepairer(
            @Reference Switchboard switchboard, @Reference DatabaseCatalog databases, @Reference ErrorLog errors) {
        this.switchboard = switchboard;
        this.databases = databases;
        this.errors = errors;
        worker = new Worker("repairer", () -> {
            switchboard.awaitStart();
            databases.connected().forEach(database -> tryRepair(database.name()));
            return POLL_INTERVAL;
        });
        worker.start();
    }

    @Deactivate
    public void close() {
        worker.close();
    }

    @Override
    public List<Command> commands() {
        return List.of(new Command(
                Help.writes(
                        "discard damaged rows",
                        "where dbms = [name]",
                        "Gives up a database's damaged rows that neither a replica nor the archive holds, and says how many.",
                        "discard damaged rows where dbms = plant"),
                this::discard));
    }

    private void tryRepair(String dbms) {
        RepairAttempt last = lastAttempts.remove(dbms);
        List<DamageReport> damage = List.of();
        Duration backoff = POLL_INTERVAL;
        try {
            damage = databases.damage(dbms);
            if (damage.isEmpty()) {
                return;
            }
            if (last != null && last.damage().equals(damage)) {
                if (System.nanoTime() - last.nanos() < last.backoff().toNanos()) {
                    lastAttempts.put(dbms, last);
                    return;
                }
                backoff = Collections.min(List.of(MAX_BACKOFF, last.backoff().multipliedBy(2)));
            }
            repair(dbms, false);
        } catch (TarnException failure) {
            if (!damage.isEmpty() && backoff.equals(POLL_INTERVAL)) {
                errors.add("Cannot repair database '" + dbms + "' yet. " + failure.getMessage());
            }
        }
        lastAttempts.put(dbms, new RepairAttempt(damage, System.nanoTime(), backoff));
    }

    private synchronized List<RepairResult> repair(String dbms, boolean discard) {
        List<RepairResult> repairs = new ArrayList<>();
        for (int round = 0; round < MAX_ROUNDS; round++) {
            List<DamageReport> before = databases.damage(dbms);
            if (before.isEmpty()) {
                break;
            }
            for (RepairResult repair :
                    databases.repair(dbms, new CombinedRepairSource(switchboard, databases), discard)) {
                errors.add(repair.message());
                repairs.add(repair);
            }
            if (databases.damage(dbms).equals(before)) {
                break;
            }
        }
        return repairs;
    }

    private Reply discard(Invocation call) {
        String dbms = IdentifierRules.database(Options.of(call, "dbms").require("dbms"));
        try {
            databases.verify(dbms, call.request().cancellation());
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.DAMAGED) {
                throw failure;
            }
        }
        List<RepairResult> repairs = repair(dbms, true);
        List<String> lines =
                new ArrayList<>(repairs.stream().map(RepairResult::message).toList());
        lines.add("Discarded "
                + repairs.stream().mapToLong(RepairResult::discarded).sum() + " rows.");
        if (!databases.damage(dbms).isEmpty()) {
            throw new TarnException(
                    ErrorCode.UNREACHABLE,
                    String.join(" ", lines)
                            + " Some damage remains, because a replica that could repair it is unreachable. Start it, or drop its policy if it is gone for good. See: get error log");
        }
        return new Reply.Text(String.join("\n", lines));
    }

    /** Reads from each repair source in turn, until one has supplied all the rows. */
    private record CombinedRepairSource(Switchboard switchboard, DatabaseCatalog databases) implements RepairSource {
        @Override
        public Coverage read(String dbms, String table, RowSpan span, List<Column> columns, Consumer<Block> reader) {
            Coverage best = Coverage.PARTIAL;
            for (RepairSource source : sourcesByPreference()) {
                if (best != Coverage.WHOLE) {
                    best = Collections.max(List.of(best, source.read(dbms, table, span, columns, reader)));
                }
            }
            return best;
        }

        /** Skips the receipts that a drop of the whole table covers. */
        @Override
        public boolean readReceipts(String dbms, String table, Consumer<Receipt> reader) {
            Map<Integer, Long> dropped = DropLog.frontier(databases.drops(dbms, table));
            boolean reachedAll = true;
            for (RepairSource source : sourcesByPreference()) {
                reachedAll &= source.readReceipts(dbms, table, receipt -> {
                    if (receipt.lastRowId()
                            > dropped.getOrDefault(receipt.batch().member(), -1L)) {
                        reader.accept(receipt);
                    }
                });
            }
            return reachedAll;
        }

        @Override
        public boolean canRefill(String dbms) {
            return switchboard.all(RepairSource.class).stream().anyMatch(source -> source.canRefill(dbms));
        }

        private List<RepairSource> sourcesByPreference() {
            return switchboard.all(RepairSource.class).stream()
                    .sorted(Comparator.comparing(RepairSource::isFallback))
                    .toList();
        }
    }
}
