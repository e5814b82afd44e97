package tarn.api.plan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** List operations that the nodes share. */
final class PlanLists {
    private PlanLists() {}

    static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
        List<T> both = new ArrayList<>(first);
        both.addAll(second);
        return Collections.unmodifiableList(both);
    }

    static <T> List<T> without(List<T> items, Set<T> unwanted) {
        return unwanted.isEmpty()
                ? items
                : items.stream().filter(item -> !unwanted.contains(item)).toList();
    }

    static <T, R> List<R> map(List<T> items, Function<T, R> change) {
        return items.stream().map(change).toList();
    }
}
