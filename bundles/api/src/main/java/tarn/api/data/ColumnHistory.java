package tarn.api.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The renames, drops and changes of type that a table's columns have had. It only grows, so any two copies merge.
 *
 * <p>A column's identity is the name that it was born with. A later column that is born with the same name has
 * {@code #1} after it, and so on. Of two names or types the later holds, and a drop is final.
 */
public final class ColumnHistory {
    public static final ColumnHistory EMPTY = new ColumnHistory(List.of());

    private static final String SEPARATOR = "; ";

    private final SortedSet<Alteration> alterations;
    private final Map<String, Alteration> names = new HashMap<>();
    private final Map<String, Alteration> types = new HashMap<>();
    private final Map<String, Alteration> joins = new HashMap<>();
    private final Set<String> dropped = new HashSet<>();

    private ColumnHistory(Collection<Alteration> entries) {
        alterations = new TreeSet<>(entries);
        for (Alteration entry : alterations) {
            switch (entry.kind()) {
                case NAME -> names.put(entry.identity(), entry);
                case JOIN -> joins.put(entry.identity(), entry);
                case TYPE -> types.put(entry.identity(), entry);
                case DROP -> dropped.add(entry.identity());
                case CLEAR -> {}
            }
        }
    }

    /**
     * Reads {@link #toString}.
     *
     * @throws IllegalArgumentException if the text is malformed
     */
    public static ColumnHistory parse(String text) {
        return text.isEmpty()
                ? EMPTY
                : new ColumnHistory(Arrays.stream(text.split(SEPARATOR, -1))
                        .map(Alteration::parse)
                        .toList());
    }

    public ColumnHistory merge(ColumnHistory other) {
        return includes(other) ? this : with(other.alterations);
    }

    /** Whether this history has every alteration of another. */
    public boolean includes(ColumnHistory other) {
        return alterations.containsAll(other.alterations);
    }

    /** Whether the statement with this stamp is part of the history. */
    public boolean contains(ChangeStamp stamp) {
        return alterations.stream().anyMatch(entry -> entry.stamp().equals(stamp));
    }

    /** The identity of the column that has a name, or that would be born with it. It has no comma or space. */
    public String identity(String name) {
        return identities(name).get(0);
    }

    /** A column's name now; empty if it was dropped, or was born under alterations that this history lacks. */
    public Optional<String> nameOf(String identity) {
        String column = resolve(identity);
        if (dropped.contains(column)) {
            return Optional.empty();
        }
        Alteration renamed = names.get(column);
        if (renamed != null) {
            return Optional.of(renamed.value());
        }
        return Optional.of(column.split("#", -1)[0])
                .filter(name -> newborn(name).equals(column));
    }

    /** The same, but empty too if the column was given a type other than timestamp. */
    Optional<String> nameOfTimes(String identity) {
        Alteration retyped = types.get(resolve(identity));
        return retyped == null || retyped.type() == ColumnType.TIMESTAMP ? nameOf(identity) : Optional.empty();
    }

    /**
     * The changes of type and drops of the companion that a column of an earlier history has yet to go through. Types
     * that follow a missed one are applied again, so that every copy ends with the same values.
     */
    public List<Alteration> conversionsSince(ColumnHistory earlier, String identity) {
        String column = resolve(identity);
        List<Alteration> conversions = new ArrayList<>();
        boolean missedType = false;
        for (Alteration entry : alterations) {
            if (entry.identity().equals(identity) || entry.identity().equals(column)) {
                boolean missed = !earlier.alterations.contains(entry)
                        || (!entry.identity().equals(identity)
                                && !earlier.resolve(identity).equals(column));
                missedType |= missed && entry.kind() == Alteration.Kind.TYPE;
                if (entry.kind() == Alteration.Kind.TYPE
                        ? missedType
                        : missed && entry.kind() == Alteration.Kind.CLEAR) {
                    conversions.add(entry);
                }
            }
        }
        return conversions;
    }

    /** Several if statements that did not know of each other gave columns one name. The latest to get it is first. */
    List<String> identities(String name) {
        List<String> renamed = names.values().stream()
                .filter(entry -> entry.value().equals(name) && !dropped.contains(entry.identity()))
                .sorted(Comparator.reverseOrder())
                .map(Alteration::identity)
                .toList();
        return renamed.isEmpty() ? List.of(newborn(name)) : renamed;
    }

    private String newborn(String name) {
        String identity = name;
        for (int generation = 1; hasOwnFate(identity) || joins.containsKey(identity); generation++) {
            identity = name + "#" + generation;
        }
        return identity;
    }

    private String resolve(String identity) {
        Alteration joined = hasOwnFate(identity) ? null : joins.get(identity);
        return joined == null ? identity : joined.value();
    }

    private boolean hasOwnFate(String identity) {
        return names.containsKey(identity) || dropped.contains(identity);
    }

    ColumnHistory with(Collection<Alteration> added) {
        SortedSet<Alteration> all = new TreeSet<>(alterations);
        all.addAll(added);
        return new ColumnHistory(all);
    }

    long lastCounter() {
        return alterations.isEmpty() ? 0 : alterations.last().stamp().counter();
    }

    boolean isWellFormed() {
        return alterations.stream().allMatch(Alteration::isWellFormed);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ColumnHistory history && alterations.equals(history.alterations);
    }

    @Override
    public int hashCode() {
        return alterations.hashCode();
    }

    /** Equal histories have equal texts. */
    @Override
    public String toString() {
        return alterations.stream().map(Alteration::toString).collect(Collectors.joining(SEPARATOR));
    }
}
