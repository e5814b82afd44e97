package tarn.query.engine.frozen;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tarn.api.store.BatchId;

/**
 * Picks among freezes that parted replicas made of the same rows, so that each row counts once. The choice is made for
 * each bucket and origin, and comes out the same on every member.
 */
final class FreezeConflicts {
    /** For each freeze that has any, the overlapping ones that were made without knowledge of it. */
    private final Map<BatchId, List<Freeze>> conflicts = new HashMap<>();

    private final Map<BatchId, Freeze> conflicting = new HashMap<>();

    /** The times of one bucket. The column is empty if the view's buckets are not those of a plain column. */
    record BucketSpan(String column, long from, long to) {
        long start(Freeze freeze) {
            return clips(freeze)
                    ? Math.max(from, freeze.rows().from())
                    : freeze.rows().from();
        }

        long end(Freeze freeze) {
            return clips(freeze)
                    ? Math.min(to, freeze.rows().to())
                    : freeze.rows().to();
        }

        boolean overlaps(Freeze one, Freeze other) {
            return one.rows().column().equals(other.rows().column())
                    ? Math.max(start(one), start(other)) < Math.min(end(one), end(other))
                    : start(one) < end(one) && start(other) < end(other);
        }

        private boolean clips(Freeze freeze) {
            return freeze.rows().column().equals(column);
        }
    }

    /** @param byAuthor each author's freezes, in the order in which it made them */
    FreezeConflicts(Collection<List<Freeze>> byAuthor) {
        BucketSpan always = new BucketSpan("", Long.MIN_VALUE, Long.MAX_VALUE);
        for (List<Freeze> own : byAuthor) {
            for (List<Freeze> others : byAuthor) {
                if (own.get(0).author() != others.get(0).author()) {
                    findConflicts(own, others, always);
                }
            }
        }
    }

    private void findConflicts(List<Freeze> own, List<Freeze> others, BucketSpan always) {
        int firstUnknown = 0;
        for (Freeze freeze : own) {
            while (firstUnknown < others.size() && freeze.follows(others.get(firstUnknown))) {
                firstUnknown++;
            }
            for (int i = firstUnknown; i < others.size() && !others.get(i).follows(freeze); i++) {
                if (always.overlaps(freeze, others.get(i))) {
                    conflicts
                            .computeIfAbsent(freeze.batch(), batch -> new ArrayList<>())
                            .add(others.get(i));
                    conflicting.put(freeze.batch(), freeze);
                }
            }
        }
    }

    boolean isEmpty() {
        return conflicting.isEmpty();
    }

    /** Whether the partial groups that a batch holds of one origin's rows in one bucket are part of the view. */
    boolean counts(BatchId batch, int origin, BucketSpan bucket) {
        Freeze freeze = conflicting.get(batch);
        if (freeze == null) {
            return true;
        }
        Map<Integer, List<Freeze>> byAuthor =
                connected(freeze, bucket).stream().collect(Collectors.groupingBy(Freeze::author));
        // An author's freezes fit together. The first author covers most of the bucket, and held most of the rows.
        Comparator<List<Freeze>> precedence = Comparator.<List<Freeze>>comparingDouble(own -> own.stream()
                        .mapToDouble(each -> (double) bucket.end(each) - (double) bucket.start(each))
                        .sum())
                .thenComparingLong(own -> own.stream()
                        .mapToLong(each -> each.rows().frontier().getOrDefault(origin, 0L))
                        .max()
                        .orElse(0))
                .thenComparingInt(own -> own.get(0).author());
        Set<BatchId> accepted = new HashSet<>();
        byAuthor.values().stream()
                .sorted(precedence.reversed())
                .flatMap(List::stream)
                .forEachOrdered(candidate -> {
                    if (conflictsIn(candidate, bucket).noneMatch(other -> accepted.contains(other.batch()))) {
                        accepted.add(candidate.batch());
                    }
                });
        return accepted.contains(batch);
    }

    /** A freeze, those that conflict with it within a bucket, theirs, and so on. */
    private List<Freeze> connected(Freeze first, BucketSpan bucket) {
        List<Freeze> found = new ArrayList<>(List.of(first));
        Set<BatchId> known = new HashSet<>(Set.of(first.batch()));
        for (int i = 0; i < found.size(); i++) {
            for (Freeze other : conflictsIn(found.get(i), bucket).toList()) {
                if (known.add(other.batch())) {
                    found.add(other);
                }
            }
        }
        found.sort(Comparator.comparingLong(Freeze::rowId));
        return found;
    }

    private Stream<Freeze> conflictsIn(Freeze freeze, BucketSpan bucket) {
        return conflicts.getOrDefault(freeze.batch(), List.of()).stream()
                .filter(other -> bucket.overlaps(freeze, other));
    }
}
