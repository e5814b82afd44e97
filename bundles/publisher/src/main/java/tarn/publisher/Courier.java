package tarn.publisher;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import tarn.api.error.TarnException;
import tarn.api.net.Address;
import tarn.kit.SpareThreads;
import tarn.kit.Thresholds;
import tarn.kit.Worker;
import tarn.publisher.Schedule.Shipment;
import tarn.publisher.Sender.Fate;

/** Empties the spool. Each round is one commit, which records what has arrived and where the next batches are going. */
final class Courier implements AutoCloseable {
    private static final Duration WHILE_WAITING = Duration.ofMillis(100);
    private static final Duration UNTIL_WOKEN = Duration.ofDays(1);

    private record Attempt(Shipment shipment, Fate fate) {
        boolean done() {
            return fate == Fate.DELIVERED || fate == Fate.REFUSED;
        }
    }

    /** What each round starts from. */
    interface Conditions {
        /** Brings the distribution up to date, and returns whether batches are to be sent. */
        boolean refresh() throws IOException, InterruptedException;

        Thresholds thresholds();
    }

    private final Spool spool;
    private final Sender sender;
    private final Tally tally;
    private final Conditions conditions;
    private final long remembered;
    private final Roads roads;
    private final Schedule schedule;
    private final SpareThreads threads = new SpareThreads("publisher-send");
    private final Worker worker = new Worker("publisher", this::round);
    private final Queue<Attempt> attempts = new ConcurrentLinkedQueue<>();

    /** @param remembered for how many bodies the cluster is kept, in case they come again */
    Courier(
            Spool spool,
            Distribution distribution,
            Sender sender,
            Tally tally,
            Conditions conditions,
            long remembered) {
        this.spool = spool;
        this.sender = sender;
        this.tally = tally;
        this.conditions = conditions;
        this.remembered = remembered;
        this.roads =
                new Roads(target -> sender.findReady(target, distribution.membersOf(target)), threads, worker::wake);
        this.schedule = new Schedule(distribution, roads);
    }

    void start() {
        worker.start();
    }

    void wake() {
        worker.wake();
    }

    @Override
    public void close() {
        sender.close();
        worker.close();
        threads.close();
    }

    private Duration round() throws IOException, InterruptedException {
        boolean sending = conditions.refresh();
        Thresholds thresholds = conditions.thresholds();
        // An attempt that fails to be recorded leaves its batch in doubt, which is safe: it is sent there again.
        List<Attempt> finished = new ArrayList<>();
        for (Attempt attempt = attempts.poll(); attempt != null; attempt = attempts.poll()) {
            schedule.finished(attempt.shipment(), attempt.fate());
            finished.add(attempt);
        }
        List<Shipment> chosen = new ArrayList<>();
        try {
            spool.inTransaction(tables -> {
                for (Attempt attempt : finished) {
                    settle(tables, attempt);
                }
                spool.gathering().sealDue(thresholds);
                if (sending) {
                    schedule.choose(tables, spool.gathering(), chosen);
                }
                return chosen;
            });
        } catch (TarnException failure) {
            chosen.forEach(schedule::withdraw);
            tally.trouble("spool", failure.getMessage());
            throw failure;
        }
        tally.recovered("spool");
        chosen.forEach(shipment -> threads.execute(() -> send(shipment)));
        for (Attempt attempt : finished) {
            if (attempt.done()) {
                spool.deleteFileOf(attempt.shipment().batch());
            }
        }
        return sending && spool.total().batches() > 0 ? WHILE_WAITING : UNTIL_WOKEN;
    }

    private void settle(SpoolTables tables, Attempt attempt) throws SQLException {
        SpooledBatch batch = attempt.shipment().batch();
        if (attempt.done()) {
            tables.remove(batch);
            if (attempt.fate() == Fate.DELIVERED && batch.repeatable()) {
                tables.remember(batch, remembered);
            }
        } else if (attempt.fate() == Fate.UNSENT && attempt.shipment().first()) {
            tables.assign(batch, null);
        }
    }

    private void send(Shipment shipment) {
        Address member = roads.memberOf(shipment.target());
        Fate fate = Fate.FAILED;
        try {
            fate = sender.send(shipment.batch(), shipment.inline(), shipment.first(), member);
            roads.found(shipment.target(), fate == Fate.UNSENT || fate == Fate.LOST ? null : member);
        } catch (IOException | TarnException failure) {
            tally.trouble(
                    shipment.batch().lane().tableName(),
                    TarnException.of("keep refused rows", failure).getMessage());
        } finally {
            attempts.add(new Attempt(shipment, fate));
            worker.wake();
        }
    }
}
