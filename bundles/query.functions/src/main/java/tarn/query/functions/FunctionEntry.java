package tarn.query.functions;

import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.function.SqlFunction;

/**
 * A function as {@code get functions} and the manual show it.
 *
 * @param usages the ways to call it, with what may be left out in brackets
 */
record FunctionEntry(List<String> names, List<String> usages, FunctionHelp help) {
    private static final Set<Signature.ParameterType> UNWRITTEN = Set.of(
            Signature.ParameterType.QUERY_ZONE,
            Signature.ParameterType.TIME_COLUMN,
            Signature.ParameterType.ORDER_BY,
            Signature.ParameterType.WITHIN_GROUP);

    /** By subject and name, without the functions that only the planner calls. */
    static List<FunctionEntry> listOf(List<SqlFunction> functions) {
        return functions.stream()
                .filter(function -> !function.help().subject().isEmpty())
                .map(FunctionEntry::of)
                .sorted(Comparator.comparing((FunctionEntry entry) -> entry.help.subject())
                        .thenComparing(entry -> entry.names.get(0)))
                .toList();
    }

    private static FunctionEntry of(SqlFunction function) {
        Map<String, List<Signature>> byName = function.signatures().stream()
                .collect(Collectors.groupingBy(Signature::name, LinkedHashMap::new, Collectors.toList()));
        return new FunctionEntry(
                List.copyOf(byName.keySet()),
                byName.values().stream().map(FunctionEntry::usage).toList(),
                function.help());
    }

    /** The longest signature of a name stands for the others, which leave out its last arguments. */
    private static String usage(List<Signature> signatures) {
        Comparator<Signature> byLength =
                Comparator.comparingInt(signature -> written(signature).size());
        Signature longest = Collections.max(signatures, byLength);
        List<String> names = written(longest);
        int required = written(Collections.min(signatures, byLength)).size();
        String optional =
                names.stream().skip(required).map(name -> " [, " + name + "]").collect(Collectors.joining());
        return longest.name() + "(" + String.join(", ", names.subList(0, required)) + optional
                + (longest.variadic() ? ", …" : "")
                + (longest.takes(Signature.ParameterType.ORDER_BY) ? " [order by …])" : ")")
                + (longest.takes(Signature.ParameterType.WITHIN_GROUP) ? " within group (order by …)" : "");
    }

    private static List<String> written(Signature signature) {
        return signature.parameters().stream()
                .filter(parameter -> !UNWRITTEN.contains(parameter.type()))
                .map(Signature.Parameter::name)
                .toList();
    }
}
