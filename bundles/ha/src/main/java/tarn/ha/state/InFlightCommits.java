package tarn.ha.state;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tarn.api.store.RowSegment;
import tarn.ha.protocol.ReplicatedTable;

/**
 * The commits that are stored here but still being pushed. A status leaves them out: they have not been acknowledged,
 * and a replica that counted them would stay behind forever if this node died first.
 */
public final class InFlightCommits {
    /** By table, empty segments at the positions that the commits follow. */
    private final Map<ReplicatedTable, List<RowSegment>> starts = new ConcurrentHashMap<>();

    /** One commit. It must be closed, even if it fails. */
    public final class InFlightCommit implements AutoCloseable {
        private final String dbms;
        private final List<RowSegment> own = new ArrayList<>();

        private InFlightCommit(String dbms) {
            this.dbms = dbms;
        }

        /** Hides a member's rows or changes after a position. */
        public void hideAfter(String table, int member, long position) {
            RowSegment start = RowSegment.at(table, member, position);
            own.add(start);
            starts.merge(
                    new ReplicatedTable(dbms, table),
                    List.of(start),
                    (earlier, next) ->
                            Stream.concat(earlier.stream(), next.stream()).toList());
        }

        /** Shows segments that may now be acknowledged, which earlier commits in flight must not hide. */
        public void show(List<RowSegment> segments) {
            segments.forEach(shown ->
                    remove(shown.table(), start -> start.member() == shown.member() && start.after() < shown.upTo()));
        }

        @Override
        @SuppressWarnings("ReferenceEquality") // Another commit may follow the same position.
        public void close() {
            own.forEach(ended -> remove(ended.table(), start -> start == ended));
        }

        private void remove(String table, Predicate<RowSegment> ended) {
            starts.computeIfPresent(new ReplicatedTable(dbms, table), (key, pending) -> {
                List<RowSegment> rest = new ArrayList<>(pending);
                rest.removeIf(ended);
                return rest.isEmpty() ? null : rest;
            });
        }
    }

    public InFlightCommit begin(String dbms) {
        return new InFlightCommit(dbms);
    }

    /** A table's high-water marks, less what is in flight. */
    Map<Integer, Long> acknowledged(ReplicatedTable table, Map<Integer, Long> marks) {
        List<RowSegment> pending = starts.get(table);
        if (pending == null) {
            return marks;
        }
        Map<Integer, Long> acknowledged = new HashMap<>(marks);
        pending.forEach(
                start -> acknowledged.computeIfPresent(start.member(), (id, last) -> Math.min(last, start.after())));
        return acknowledged;
    }
}
