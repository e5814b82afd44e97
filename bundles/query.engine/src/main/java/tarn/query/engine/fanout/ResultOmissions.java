package tarn.query.engine.fanout;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tarn.api.ledger.UnheardMember;
import tarn.columns.time.Timestamps;

/**
 * The sites and members whose rows a result may lack. The reply must name them.
 *
 * @param missingSites the sites that {@code subset = true} left out
 * @param unheardMembers the members that no one could reach
 */
public record ResultOmissions(List<String> missingSites, List<UnheardMember> unheardMembers) {
    public static final ResultOmissions NONE = new ResultOmissions(List.of(), List.of());

    public Map<String, String> headers() {
        Map<String, String> headers = new LinkedHashMap<>();
        if (!missingSites.isEmpty()) {
            headers.put(
                    "Tarn-Missing",
                    missingSites.stream().map(ResultOmissions::escapeForHeader).collect(Collectors.joining(",")));
        }
        if (!unheardMembers.isEmpty()) {
            headers.put(
                    "Tarn-Unheard",
                    unheardMembers.stream()
                            .map(unheard -> escapeForHeader(unheard.member().name()) + ";since=" + lastHeard(unheard))
                            .collect(Collectors.joining(",")));
        }
        return headers;
    }

    public void addTo(Map<String, Object> statistics) {
        if (!missingSites.isEmpty()) {
            statistics.put("Missing", missingSites);
        }
        if (!unheardMembers.isEmpty()) {
            statistics.put(
                    "Unheard",
                    unheardMembers.stream().map(ResultOmissions::toStatistics).toList());
        }
    }

    public List<String> notices() {
        return Stream.concat(
                        missingSites.stream().map(site -> "The rows of " + site + " are missing."),
                        unheardMembers.stream()
                                .map(unheard ->
                                        "%s cannot be reached (last heard: %s), so its latest rows may be missing."
                                                .formatted(unheard.member().name(), lastHeard(unheard))))
                .toList();
    }

    public List<String> unheardNames() {
        return unheardMembers.stream().map(unheard -> unheard.member().name()).toList();
    }

    private static Map<String, Object> toStatistics(UnheardMember unheard) {
        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("member", unheard.member().name());
        entry.put("address", unheard.member().address().toString());
        entry.put("since", lastHeard(unheard));
        return entry;
    }

    private static String lastHeard(UnheardMember unheard) {
        return unheard.lastHeardMicros() == UnheardMember.NEVER
                ? "unknown"
                : Timestamps.instant(unheard.lastHeardMicros())
                        .truncatedTo(ChronoUnit.SECONDS)
                        .toString();
    }

    private static String escapeForHeader(String name) {
        return URLEncoder.encode(name, StandardCharsets.UTF_8)
                .replace("+", "%20")
                .replace("%3A", ":");
    }
}
