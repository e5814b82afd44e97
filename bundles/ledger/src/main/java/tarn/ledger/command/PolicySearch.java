package tarn.ledger.command;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tarn.api.command.Reply;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Policy;
import tarn.api.node.Variables;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.command.CommandTokenizer.CommandWord;
import tarn.ledger.policy.PolicyFields;

/** Runs {@code blockchain get type [where conditions] [bring …]}. */
final class PolicySearch {
    private PolicySearch() {}

    static Reply run(String arguments, Variables variables, List<Policy> all) {
        List<CommandWord> words = CommandTokenizer.split(arguments);
        int bring = IntStream.range(1, words.size())
                .filter(i -> words.get(i).text().matches("(?i)bring(\\..*)?"))
                .findFirst()
                .orElse(words.size());
        if (words.isEmpty() || (bring > 1 && !words.get(1).is("where"))) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX,
                    "Write: blockchain get [type, (type, type) or *] [where conditions] [bring paths]");
        }
        Set<String> types = Arrays.stream(
                        words.get(0).text().replaceAll("^\\(|\\)$", "").split(",", -1))
                .map(type -> CommandTokenizer.value(type.strip(), variables).toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        int end = bring < words.size() ? words.get(bring).start() : arguments.length();
        Predicate<Policy> filter = bring > 1
                ? PolicyFilter.parse(arguments.substring(words.get(1).end(), end), variables)
                : policy -> true;
        List<Policy> matched = all.stream()
                .filter(policy ->
                        types.contains("*") || types.contains(policy.type().toLowerCase(Locale.ROOT)))
                .filter(filter)
                .toList();
        return bring == words.size()
                ? new Reply.Json(matched.stream().map(PolicyFields::toMap).toList())
                : new PolicyBringClause(
                                words.get(bring).text(),
                                arguments.substring(words.get(bring).end()))
                        .apply(matched, all);
    }
}
