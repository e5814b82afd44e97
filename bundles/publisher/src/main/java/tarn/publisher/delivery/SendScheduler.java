package tarn.publisher.delivery;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tarn.api.load.RetryIdentity;
import tarn.publisher.delivery.BatchSender.SendResult;
import tarn.publisher.delivery.TargetHealth.TargetReadiness;
import tarn.publisher.spool.DeliveryTarget;
import tarn.publisher.spool.OpenSpoolBatches;
import tarn.publisher.spool.SpoolQueueKey;
import tarn.publisher.spool.SpoolSize;
import tarn.publisher.spool.SpoolTables;
import tarn.publisher.spool.SpooledBatch;

/**
 * Chooses the next batches to send, and their targets. A target is committed before the batch is sent, and is
 * unassigned only if the first attempt certainly delivered nothing, so no batch can reach two clusters. Not
 * thread-safe.
 */
final class SendScheduler {
    /** Several small batches are sent at once, so that they share the operator's commits. */
    private static final int MAX_SLOTS = 64;

    private static final int SLOTS_PER_TARGET = 32;
    private static final int SLOTS_PER_FILE = 12;
    private static final int BYTES_PER_SLOT = 256 << 10;
    private static final Duration RETRY_AFTER = Duration.ofSeconds(1);

    /** An upgrade takes a while, and each attempt until then sends the whole file in vain. */
    private static final Duration UNSUPPORTED_FILE_RETRY_AFTER = Duration.ofSeconds(10);

    /**
     * A batch that is being sent.
     *
     * @param inlineBody the body, unless the batch has a file
     * @param firstAttempt whether it has certainly not been sent before
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
    record ScheduledSend(SpooledBatch batch, byte[] inlineBody, RetryIdentity retry, boolean firstAttempt) {
        DeliveryTarget target() {
            return Objects.requireNonNull(batch.queue().target());
        }

        int slots() {
            return batch.file().isEmpty() ? 1 + inlineBody.length / BYTES_PER_SLOT : SLOTS_PER_FILE;
        }
    }

    private final DistributionRules distribution;
    private final TargetHealth health;
    private final Map<Long, ScheduledSend> inFlight = new HashMap<>();
    private final Map<String, Integer> nextTargetByTable = new HashMap<>();
    private final Map<SpoolQueueKey, Long> retryAtNanos = new HashMap<>();

    /** A table's first batch decides its column types, so no other batch is sent until that one is done. */
    private final Set<String> tablesWithFirstBatchDone = new HashSet<>();

    private int round;

    SendScheduler(DistributionRules distribution, TargetHealth health) {
        this.distribution = distribution;
        this.health = health;
    }

    /** Adds to {@code chosen} as it goes, so that the caller can {@link #release} them if the commit fails. */
    void choose(SpoolTables tables, OpenSpoolBatches openBatches, List<ScheduledSend> chosen) throws SQLException {
        List<SpoolQueueKey> queues = new ArrayList<>(tables.waiting().keySet());
        // Rotate so that no table starves. Batches that have a target are older, so they go first.
        Collections.rotate(queues, round++);
        queues.sort(Comparator.comparing(queue -> queue.target() == null));
        for (SpoolQueueKey queue : queues) {
            if (slotsInUse(any -> true) >= MAX_SLOTS) {
                return;
            }
            if (queue.target() == null) {
                chooseUnassigned(tables, openBatches, queue, chosen);
            } else {
                chooseRetries(tables, queue, queue.target(), chosen);
            }
        }
    }

    void release(ScheduledSend send) {
        inFlight.remove(send.batch().id());
    }

    void onFinished(ScheduledSend send, SendResult result) {
        release(send);
        SpoolQueueKey queue = send.batch().queue();
        if (result.isFinal()) {
            retryAtNanos.remove(queue);
            tablesWithFirstBatchDone.add(queue.tableName());
        } else {
            boolean slowly =
                    result == SendResult.UNSUPPORTED && !send.batch().file().isEmpty();
            retryAtNanos.put(
                    queue, System.nanoTime() + (slowly ? UNSUPPORTED_FILE_RETRY_AFTER : RETRY_AFTER).toNanos());
        }
    }

    private void chooseRetries(
            SpoolTables tables, SpoolQueueKey queue, DeliveryTarget target, List<ScheduledSend> chosen)
            throws SQLException {
        if (!hasRetries(tables, queue) || health.check(target) != TargetReadiness.READY || isBackingOff(queue)) {
            return;
        }
        for (SpooledBatch batch : tables.oldest(queue, SLOTS_PER_TARGET)) {
            if (!inFlight.containsKey(batch.id()) && hasFreeSlot(target) && !mustWaitForEarlierBatch(batch)) {
                schedule(new ScheduledSend(batch, tables.body(batch), tables.retryIdentity(batch), false), chosen);
            }
        }
    }

    private void chooseUnassigned(
            SpoolTables tables, OpenSpoolBatches openBatches, SpoolQueueKey queue, List<ScheduledSend> chosen)
            throws SQLException {
        List<DeliveryTarget> targets = distribution.targetsOf(queue);
        if (targets.stream().noneMatch(this::hasFreeSlot)) {
            return;
        }
        for (SpooledBatch batch : tables.oldest(queue, SLOTS_PER_TARGET + openBatches.size())) {
            if (openBatches.isOpen(batch.id())) {
                continue;
            }
            DeliveryTarget target = awaitsFirstBatch(queue) || mustWaitForEarlierBatch(batch)
                    ? null
                    : nextTarget(tables, batch, targets);
            if (target == null) {
                return;
            }
            SpooledBatch assigned = tables.assign(batch, target);
            schedule(new ScheduledSend(assigned, tables.body(batch), tables.retryIdentity(assigned), true), chosen);
        }
    }

    private @Nullable DeliveryTarget nextTarget(SpoolTables tables, SpooledBatch batch, List<DeliveryTarget> targets) {
        SpoolQueueKey queue = batch.queue();
        // Each table starts at a different target, so that single-batch tables are spread too.
        int first = nextTargetByTable.getOrDefault(queue.tableName(), nextTargetByTable.size());
        for (int i = 0; i < targets.size(); i++) {
            int index = (first + i) % targets.size();
            DeliveryTarget target = targets.get(index);
            TargetReadiness readiness = health.check(target);
            if (readiness == TargetReadiness.PROBING) {
                return null;
            }
            SpoolQueueKey targetQueue = queue.withTarget(target);
            boolean stuck = isBackingOff(targetQueue)
                    || (retryAtNanos.containsKey(targetQueue)
                            && tables.waiting().containsKey(targetQueue))
                    || (batch.arrival() != 0 && hasRetries(tables, targetQueue));
            if (readiness == TargetReadiness.READY && !stuck && hasFreeSlot(target)) {
                nextTargetByTable.put(queue.tableName(), index + 1);
                return target;
            }
        }
        return null;
    }

    private void schedule(ScheduledSend send, List<ScheduledSend> chosen) {
        inFlight.put(send.batch().id(), send);
        chosen.add(send);
    }

    private boolean awaitsFirstBatch(SpoolQueueKey queue) {
        return !tablesWithFirstBatchDone.contains(queue.tableName())
                && slotsInUse(send -> send.batch().queue().withTarget(null).equals(queue)) > 0;
    }

    /** Rows without a time are ordered by when they load, so such batches go one after another. */
    private boolean mustWaitForEarlierBatch(SpooledBatch batch) {
        String table = batch.queue().tableName();
        return batch.arrival() != 0
                && inFlight.values().stream()
                        .map(ScheduledSend::batch)
                        .anyMatch(other -> other.arrival() != 0
                                && other.arrival() != batch.arrival()
                                && other.queue().tableName().equals(table));
    }

    /** Whether a target has batches that are not being sent. */
    private boolean hasRetries(SpoolTables tables, SpoolQueueKey queue) {
        long sending = inFlight.values().stream()
                .filter(send -> send.batch().queue().equals(queue))
                .count();
        return sending < tables.waiting().getOrDefault(queue, SpoolSize.NONE).batches();
    }

    private boolean isBackingOff(SpoolQueueKey queue) {
        Long retryAt = retryAtNanos.get(queue);
        return retryAt != null && System.nanoTime() - retryAt < 0;
    }

    private boolean hasFreeSlot(DeliveryTarget target) {
        return slotsInUse(any -> true) < MAX_SLOTS
                && slotsInUse(send -> send.target().equals(target)) < SLOTS_PER_TARGET;
    }

    private int slotsInUse(Predicate<ScheduledSend> filter) {
        int slots = 0;
        for (ScheduledSend send : inFlight.values()) {
            slots += filter.test(send) ? send.slots() : 0;
        }
        return slots;
    }
}
