package tarn.api.function;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The functions of all of a node's libraries, by name. If two have the same signature, the first is used. */
public final class FunctionCatalog {
    private final Map<String, List<Overload>> byName = new TreeMap<>();
    private final Map<String, Overload> bySignature = new HashMap<>();

    public FunctionCatalog(List<? extends SqlFunction> functions) {
        for (SqlFunction function : functions) {
            for (Signature signature : function.signatures()) {
                Overload overload = new Overload(function, signature);
                if (bySignature.putIfAbsent(signature.id(), overload) == null) {
                    byName.computeIfAbsent(signature.name(), name -> new ArrayList<>())
                            .add(overload);
                }
            }
        }
    }

    /** In alphabetical order. */
    public Set<String> names() {
        return Collections.unmodifiableSet(byName.keySet());
    }

    public List<Overload> named(String name) {
        return Collections.unmodifiableList(byName.getOrDefault(name, List.of()));
    }

    /** The overload with this {@link Signature#id()}. */
    public Optional<Overload> find(String id) {
        return Optional.ofNullable(bySignature.get(id));
    }
}
