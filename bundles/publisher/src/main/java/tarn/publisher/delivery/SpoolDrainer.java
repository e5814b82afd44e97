package tarn.publisher.delivery;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import tarn.api.error.TarnException;
import tarn.api.net.Address;
import tarn.kit.Worker;
import tarn.kit.concurrent.CachedThreadPool;
import tarn.kit.load.BufferThresholds;
import tarn.publisher.delivery.BatchSender.SendResult;
import tarn.publisher.delivery.SendScheduler.ScheduledSend;
import tarn.publisher.spool.PublisherSpool;
import tarn.publisher.spool.SpoolTables;
import tarn.publisher.spool.SpooledBatch;

/**
 * Sends the spooled batches to operators. Each round is one commit, which records the finished attempts and the targets
 * of the next batches.
 */
public final class SpoolDrainer implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
    private static final Duration UNTIL_WOKEN = Duration.ofDays(1);

    private record SendAttempt(ScheduledSend send, SendResult result) {}

    /** Supplies the configuration that each round reads. */
    public interface DrainConditions {
        /** Brings the distribution up to date, and returns whether batches are to be sent. */
        boolean refresh() throws IOException, InterruptedException;

        BufferThresholds thresholds();
    }

    private final PublisherSpool spool;
    private final BatchSender sender;
    private final PublisherStatistics statistics;
    private final DrainConditions conditions;
    private final long maxRememberedFiles;
    private final TargetHealth health;
    private final SendScheduler scheduler;
    private final CachedThreadPool threads = new CachedThreadPool("publisher-send");
    private final Worker worker = new Worker("publisher", this::runOnce);
    private final Queue<SendAttempt> finishedAttempts = new ConcurrentLinkedQueue<>();

    /** @param maxRememberedFiles how many delivered files keep their target on record, in case they come again */
    public SpoolDrainer(
            PublisherSpool spool,
            DistributionRules distribution,
            BatchSender sender,
            PublisherStatistics statistics,
            DrainConditions conditions,
            long maxRememberedFiles) {
        this.spool = spool;
        this.sender = sender;
        this.statistics = statistics;
        this.conditions = conditions;
        this.maxRememberedFiles = maxRememberedFiles;
        this.health = new TargetHealth(
                target -> sender.findReady(target, distribution.membersOf(target)), threads, worker::wake);
        this.scheduler = new SendScheduler(distribution, health);
    }

    public void start() {
        worker.start();
    }

    public void wake() {
        worker.wake();
    }

    @Override
    public void close() {
        sender.close();
        worker.close();
        threads.close();
    }

    private Duration runOnce() throws IOException, InterruptedException {
        boolean sending = conditions.refresh();
        BufferThresholds thresholds = conditions.thresholds();
        // If the commit below fails, these batches keep their targets and are sent there again, which is safe.
        List<SendAttempt> finished = new ArrayList<>();
        for (SendAttempt attempt = finishedAttempts.poll(); attempt != null; attempt = finishedAttempts.poll()) {
            scheduler.onFinished(attempt.send(), attempt.result());
            finished.add(attempt);
        }
        List<ScheduledSend> chosen = new ArrayList<>();
        try {
            spool.inTransaction(tables -> {
                for (SendAttempt attempt : finished) {
                    recordAttempt(tables, attempt);
                }
                spool.openBatches().sealDue(thresholds);
                if (sending) {
                    scheduler.choose(tables, spool.openBatches(), chosen);
                }
                return chosen;
            });
        } catch (TarnException failure) {
            chosen.forEach(scheduler::release);
            statistics.reportError("spool", failure.getMessage());
            throw failure;
        }
        statistics.clearError("spool");
        chosen.forEach(send -> threads.execute(() -> send(send)));
        for (SendAttempt attempt : finished) {
            if (attempt.result().isFinal()) {
                spool.deleteFileOf(attempt.send().batch());
            }
        }
        return sending && spool.total().batches() > 0 ? POLL_INTERVAL : UNTIL_WOKEN;
    }

    private void recordAttempt(SpoolTables tables, SendAttempt attempt) throws SQLException {
        SpooledBatch batch = attempt.send().batch();
        if (attempt.result().isFinal()) {
            if (attempt.result() == SendResult.DELIVERED && batch.repeatable()) {
                tables.rememberTarget(batch, maxRememberedFiles);
            }
            tables.remove(batch);
        } else if (attempt.result().isUnsent() && attempt.send().firstAttempt()) {
            tables.assign(batch, null);
        }
    }

    private void send(ScheduledSend send) {
        Address member = health.memberOf(send.target());
        SendResult result = SendResult.FAILED;
        try {
            result = sender.send(send, member);
            if (result != SendResult.UNSUPPORTED) {
                health.recordProbe(
                        send.target(), result == SendResult.UNSENT || result == SendResult.NO_REPLY ? null : member);
            }
        } catch (IOException | TarnException failure) {
            statistics.reportError(
                    send.batch().queue().tableName(),
                    TarnException.of("keep refused rows", failure).getMessage());
        } finally {
            finishedAttempts.add(new SendAttempt(send, result));
            worker.wake();
        }
    }
}
