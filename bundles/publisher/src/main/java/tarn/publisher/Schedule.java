package tarn.publisher;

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

/**
 * Chooses what to send next, and where. A batch's target is committed before it is sent, and is taken back only if its
 * first attempt certainly delivered nothing, so no batch can reach two clusters. Used by one thread at a time.
 */
final class Schedule {
    /** Small batches go several at once, so that they share the operator's commits. */
    private static final int PLACES = 64;

    private static final int PLACES_PER_TARGET = 32;
    private static final int PLACES_FOR_A_FILE = 12;
    private static final int BYTES_PER_PLACE = 256 << 10;
    private static final Duration RETRY_AFTER = Duration.ofSeconds(1);

    /**
     * A batch on its way.
     *
     * @param first whether it has certainly not been sent before
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
    record Shipment(SpooledBatch batch, byte[] inline, boolean first) {
        Target target() {
            return Objects.requireNonNull(batch.lane().target());
        }

        int places() {
            return batch.file().isEmpty() ? 1 + inline.length / BYTES_PER_PLACE : PLACES_FOR_A_FILE;
        }
    }

    private final Distribution distribution;
    private final Roads roads;
    private final Map<Long, Shipment> underWay = new HashMap<>();
    private final Map<String, Integer> turns = new HashMap<>();
    private final Map<Lane, Long> failedAtNanos = new HashMap<>();

    /** A table's first rows settle its types, so nothing overtakes them. */
    private final Set<String> introduced = new HashSet<>();

    private int round;

    Schedule(Distribution distribution, Roads roads) {
        this.distribution = distribution;
        this.roads = roads;
    }

    /** Adds to {@code chosen} as it goes, so that the caller can {@link #withdraw} them if the commit fails. */
    void choose(SpoolTables tables, Gathering gathering, List<Shipment> chosen) throws SQLException {
        List<Lane> lanes = new ArrayList<>(tables.waiting().keySet());
        // No table is always last in line, and what is older goes first.
        Collections.rotate(lanes, round++);
        lanes.sort(Comparator.comparing(lane -> lane.target() == null));
        for (Lane lane : lanes) {
            if (placesTaken(any -> true) >= PLACES) {
                return;
            }
            if (lane.target() == null) {
                chooseFresh(tables, gathering, lane, chosen);
            } else {
                chooseRetries(tables, lane, lane.target(), chosen);
            }
        }
    }

    void withdraw(Shipment shipment) {
        underWay.remove(shipment.batch().id());
    }

    void finished(Shipment shipment, Sender.Fate fate) {
        withdraw(shipment);
        Lane lane = shipment.batch().lane();
        if (fate == Sender.Fate.DELIVERED || fate == Sender.Fate.REFUSED) {
            failedAtNanos.remove(lane);
            introduced.add(lane.tableName());
        } else {
            failedAtNanos.put(lane, System.nanoTime());
        }
    }

    private void chooseRetries(SpoolTables tables, Lane lane, Target target, List<Shipment> chosen)
            throws SQLException {
        long busy = underWay.values().stream()
                .filter(shipment -> shipment.batch().lane().equals(lane))
                .count();
        if (busy >= tables.waiting().getOrDefault(lane, Amount.NONE).batches()
                || roads.check(target) != Roads.State.OPEN
                || resting(lane)) {
            return;
        }
        for (SpooledBatch batch : tables.oldest(lane, PLACES_PER_TARGET)) {
            if (!underWay.containsKey(batch.id()) && hasRoom(target)) {
                ship(new Shipment(batch, tables.body(batch), false), chosen);
            }
        }
    }

    private void chooseFresh(SpoolTables tables, Gathering gathering, Lane lane, List<Shipment> chosen)
            throws SQLException {
        List<Target> targets = distribution.targetsOf(lane);
        if (targets.stream().noneMatch(this::hasRoom)) {
            return;
        }
        for (SpooledBatch batch : tables.oldest(lane, PLACES_PER_TARGET + gathering.size())) {
            if (gathering.isOpen(batch.id())) {
                continue;
            }
            Target target = awaitsIntroduction(lane) ? null : nextInTurn(tables, lane, targets);
            if (target == null) {
                return;
            }
            ship(new Shipment(tables.assign(batch, target), tables.body(batch), true), chosen);
        }
    }

    private @Nullable Target nextInTurn(SpoolTables tables, Lane lane, List<Target> targets) {
        // Tables start at different targets, so that many with one batch each are spread too.
        int turn = turns.getOrDefault(lane.tableName(), turns.size());
        for (int i = 0; i < targets.size(); i++) {
            int place = (turn + i) % targets.size();
            Target target = targets.get(place);
            Roads.State state = roads.check(target);
            if (state == Roads.State.ASKING) {
                return null;
            }
            Lane onward = lane.to(target);
            boolean stuck = resting(onward)
                    || (failedAtNanos.containsKey(onward) && tables.waiting().containsKey(onward));
            if (state == Roads.State.OPEN && !stuck && hasRoom(target)) {
                turns.put(lane.tableName(), place + 1);
                return target;
            }
        }
        return null;
    }

    private void ship(Shipment shipment, List<Shipment> chosen) {
        underWay.put(shipment.batch().id(), shipment);
        chosen.add(shipment);
    }

    private boolean awaitsIntroduction(Lane lane) {
        return !introduced.contains(lane.tableName())
                && placesTaken(shipment -> shipment.batch().lane().to(null).equals(lane)) > 0;
    }

    private boolean resting(Lane lane) {
        Long failedAt = failedAtNanos.get(lane);
        return failedAt != null && System.nanoTime() - failedAt < RETRY_AFTER.toNanos();
    }

    private boolean hasRoom(Target target) {
        return placesTaken(any -> true) < PLACES
                && placesTaken(shipment -> shipment.target().equals(target)) < PLACES_PER_TARGET;
    }

    private int placesTaken(Predicate<Shipment> by) {
        int taken = 0;
        for (Shipment shipment : underWay.values()) {
            taken += by.test(shipment) ? shipment.places() : 0;
        }
        return taken;
    }
}
