package tarn.query.engine;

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
 * What a reply must declare because its answer may lack rows.
 *
 * @param missing the sites that {@code subset = true} left out
 * @param unheard the members that no one could reach
 */
record Omissions(List<String> missing, List<UnheardMember> unheard) {
    static final Omissions NONE = new Omissions(List.of(), List.of());

    Map<String, String> headers() {
        Map<String, String> headers = new LinkedHashMap<>();
        if (!missing.isEmpty()) {
            headers.put("Tarn-Missing", missing.stream().map(Omissions::escaped).collect(Collectors.joining(",")));
        }
        if (!unheard.isEmpty()) {
            headers.put(
                    "Tarn-Unheard",
                    unheard.stream()
                            .map(one -> escaped(one.member().name()) + ";since=" + lastHeard(one))
                            .collect(Collectors.joining(",")));
        }
        return headers;
    }

    void addTo(Map<String, Object> statistics) {
        if (!missing.isEmpty()) {
            statistics.put("Missing", missing);
        }
        if (!unheard.isEmpty()) {
            statistics.put("Unheard", unheard.stream().map(Omissions::figures).toList());
        }
    }

    List<String> notices() {
        return Stream.concat(
                        missing.stream().map(site -> "The rows of " + site + " are missing."),
                        unheard.stream()
                                .map(one -> "%s cannot be reached (last heard: %s), so its latest rows may be missing."
                                        .formatted(one.member().name(), lastHeard(one))))
                .toList();
    }

    List<String> unheardNames() {
        return unheard.stream().map(one -> one.member().name()).toList();
    }

    private static Map<String, Object> figures(UnheardMember unheard) {
        Map<String, Object> figures = new LinkedHashMap<>();
        figures.put("member", unheard.member().name());
        figures.put("address", unheard.member().address().toString());
        figures.put("since", lastHeard(unheard));
        return figures;
    }

    private static String lastHeard(UnheardMember unheard) {
        return unheard.lastHeardMicros() == UnheardMember.NEVER
                ? "unknown"
                : Timestamps.instant(unheard.lastHeardMicros())
                        .truncatedTo(ChronoUnit.SECONDS)
                        .toString();
    }

    private static String escaped(String name) {
        return URLEncoder.encode(name, StandardCharsets.UTF_8)
                .replace("+", "%20")
                .replace("%3A", ":");
    }
}
