package tarn.databases;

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
import tarn.api.store.Damage;
import tarn.api.store.Databases;
import tarn.api.store.Drop;
import tarn.api.store.Holdings;
import tarn.api.store.Receipt;
import tarn.api.store.Repair;
import tarn.api.store.RowSource;
import tarn.api.store.RowSpan;
import tarn.api.wiring.Switchboard;
import tarn.kit.Names;
import tarn.kit.Options;
import tarn.kit.Worker;

/** Mends known damage in the background, and runs {@code discard damaged rows}. */
@Component(immediate = true, service = Commands.class)
public final class DamageRepairer implements Commands {
    private static final Duration REST = Duration.ofMillis(500);

    /** An attempt can read much, so those that fail come ever more seldom, up to this. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

    /** Finding that the file has a fault, rebuilding it and restoring rows are a round each. */
    private static final int ROUNDS = 4;

    private final Switchboard switchboard;
    private final Databases databases;
    private final ErrorLog errors;
    private final Worker worker;
    private final Map<String, Attempt> failed = new HashMap<>();

    private record Attempt(List<Damage> left, long nanos, Duration pause) {}

    @Activate
    public DamageRepairer(
            @Reference Switchboard switchboard, @Reference Databases databases, @Reference ErrorLog errors) {
        this.switchboard = switchboard;
        this.databases = databases;
        this.errors = errors;
        worker = new Worker("repairer", () -> {
            switchboard.awaitStart();
            databases.connected().forEach(database -> attempt(database.name()));
            return REST;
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

    private void attempt(String dbms) {
        Attempt last = failed.remove(dbms);
        List<Damage> damage = List.of();
        Duration pause = REST;
        try {
            damage = databases.damage(dbms);
            if (damage.isEmpty()) {
                return;
            }
            if (last != null && last.left().equals(damage)) {
                if (System.nanoTime() - last.nanos() < last.pause().toNanos()) {
                    failed.put(dbms, last);
                    return;
                }
                pause = Collections.min(List.of(LONGEST_WAIT, last.pause().multipliedBy(2)));
            }
            repair(dbms, false);
        } catch (TarnException failure) {
            if (!damage.isEmpty() && pause.equals(REST)) {
                errors.add("Cannot repair database '" + dbms + "' yet. " + failure.getMessage());
            }
        }
        failed.put(dbms, new Attempt(damage, System.nanoTime(), pause));
    }

    private synchronized List<Repair> repair(String dbms, boolean discard) {
        List<Repair> repairs = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            List<Damage> before = databases.damage(dbms);
            if (before.isEmpty()) {
                break;
            }
            for (Repair repair : databases.repair(dbms, new EverySource(switchboard, databases), discard)) {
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
        String dbms = Names.database(Options.of(call, "dbms").require("dbms"));
        try {
            databases.verify(dbms, call.request().cancellation());
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.DAMAGED) {
                throw failure;
            }
        }
        List<Repair> repairs = repair(dbms, true);
        List<String> lines =
                new ArrayList<>(repairs.stream().map(Repair::message).toList());
        lines.add("Discarded " + repairs.stream().mapToLong(Repair::discarded).sum() + " rows.");
        if (!databases.damage(dbms).isEmpty()) {
            throw new TarnException(
                    ErrorCode.UNREACHABLE,
                    String.join(" ", lines)
                            + " Other damage is left, since a replica that may mend it cannot be asked. Start it, or drop its policy if it is gone for good. See: get error log");
        }
        return new Reply.Text(String.join("\n", lines));
    }

    /** Asks each source in turn, until one has given everything. */
    private record EverySource(Switchboard switchboard, Databases databases) implements RowSource {
        @Override
        public Coverage read(String dbms, String table, RowSpan span, List<Column> columns, Consumer<Block> reader) {
            Coverage best = Coverage.PARTIAL;
            for (RowSource source : inTurn()) {
                if (best != Coverage.WHOLE) {
                    best = Collections.max(List.of(best, source.read(dbms, table, span, columns, reader)));
                }
            }
            return best;
        }

        /** Leaves out the receipts that went with a dropped table. */
        @Override
        public boolean readReceipts(String dbms, String table, Consumer<Receipt> reader) {
            Map<Integer, Long> dropped = databases.drops(dbms, table).stream()
                    .filter(drop -> drop.range() == null)
                    .map(Drop::frontier)
                    .reduce(Map.of(), Holdings::max);
            boolean reachedAll = true;
            for (RowSource source : inTurn()) {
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
            return switchboard.all(RowSource.class).stream().anyMatch(source -> source.canRefill(dbms));
        }

        private List<RowSource> inTurn() {
            return switchboard.all(RowSource.class).stream()
                    .sorted(Comparator.comparing(RowSource::isFallback))
                    .toList();
        }
    }
}
