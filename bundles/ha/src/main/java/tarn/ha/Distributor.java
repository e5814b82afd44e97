package tarn.ha;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import tarn.api.error.TarnException;
import tarn.api.store.Segment;

/**
 * Pushes rows to the replicas: each commit before its reply, and whatever a replica that does not pull lacks.
 *
 * @param turns by database. A commit takes the turn before it lets the next begin, so replicas get them in order.
 */
record Distributor(Shelf shelf, Link link, Duties duties, Replicas replicas, Map<String, Object> turns) {
    /** A reply waits while a gap of up to this many rows is filled. A longer one is left to catching up. */
    private static final long SHORT_GAP = 100_000;

    /** What became of a commit at a replica. One that was only told of it knows that it is behind. */
    private enum Copy {
        STORED,
        TOLD,
        NOT_SENT
    }

    Distributor(Shelf shelf, Link link, Duties duties, Replicas replicas) {
        this(shelf, link, duties, replicas, new ConcurrentHashMap<>());
    }

    int commit(String dbms, List<Segment> segments, Runnable stored) {
        List<Replica> others = replicas.all();
        boolean shared = !others.isEmpty() && shelf.replicates(dbms);
        List<Segment> filled = Segment.withRows(segments);
        try {
            if (!filled.isEmpty()) {
                shelf.commit(dbms, filled);
            }
            int copies = 1;
            long leasesEnd = System.nanoTime();
            synchronized (turns.computeIfAbsent(dbms, name -> new Object())) {
                stored.run();
                for (Replica replica : shared ? others : List.<Replica>of()) {
                    Copy copy = duties.distributing() && replica.waitedFor(dbms)
                            ? copy(replica, dbms, segments)
                            : Copy.NOT_SENT;
                    copies += copy == Copy.STORED ? 1 : 0;
                    if (copy == Copy.NOT_SENT && replica.leaseGrantedUntil() - leasesEnd > 0) {
                        leasesEnd = replica.leaseGrantedUntil();
                    }
                }
            }
            waitUntil(leasesEnd);
            return copies;
        } finally {
            shelf.settle(dbms, filled);
        }
    }

    private static void waitUntil(long moment) {
        try {
            TimeUnit.NANOSECONDS.sleep(moment - System.nanoTime());
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    /** The rows are stored here by now, so no failure may reach the caller. */
    private Copy copy(Replica replica, String dbms, List<Segment> segments) {
        long began = System.nanoTime();
        try {
            List<Long> held = push(replica, shelf.wrap(dbms, false, segments));
            boolean all = true;
            for (int i = 0; i < segments.size(); i++) {
                Segment segment = segments.get(i);
                all &= segment.upTo() - held.get(i) <= SHORT_GAP + segment.upTo() - segment.after()
                        && fill(
                                replica,
                                new TableKey(dbms, segment.table()),
                                segment.member(),
                                held.get(i),
                                segment.upTo());
            }
            return all ? Copy.STORED : Copy.TOLD;
        } catch (RuntimeException | OutOfMemoryError failure) {
            replica.pushFailed(
                    dbms,
                    began,
                    TarnException.of("copy rows to " + replica.member().name(), failure));
            return Copy.NOT_SENT;
        }
    }

    /** Sends a replica one parcel of each stretch that it lacks in a table, and returns whether that got it further. */
    boolean supply(Replica replica, TableKey table, Map<Integer, Long> mine) {
        boolean progress = false;
        for (Map.Entry<Integer, Long> origin : mine.entrySet()) {
            long held = replica.holdings(table).getOrDefault(origin.getKey(), 0L);
            progress |= held < origin.getValue() && sendNext(replica, table, origin.getKey(), held) > held;
        }
        return progress;
    }

    private boolean fill(Replica replica, TableKey table, int origin, long from, long upTo) {
        long held = from;
        while (held < upTo) {
            long further = sendNext(replica, table, origin, held);
            if (further <= held) {
                return false;
            }
            held = further;
        }
        return true;
    }

    private long sendNext(Replica replica, TableKey table, int origin, long after) {
        long since = origin == replica.member().id()
                ? Duties.ALWAYS
                : replica.status().map(Status::since).orElse(Duties.ALWAYS);
        return push(replica, shelf.next(table, origin, after, since)).get(0);
    }

    private List<Long> push(Replica replica, Parcel parcel) {
        List<Long> held = link.push(replica.member(), parcel);
        for (int i = 0; i < held.size(); i++) {
            Segment segment = parcel.segments().get(i);
            TableKey table = new TableKey(parcel.dbms(), segment.table());
            replica.holds(table, Map.of(segment.member(), held.get(i)));
            if (held.get(i) > segment.upTo()) {
                replica.compare(table, shelf);
            } else if (held.get(i) == segment.upTo()) {
                replica.rowsSent.addAndGet(segment.upTo() - segment.after());
            }
        }
        replica.trouble("");
        return held;
    }
}
