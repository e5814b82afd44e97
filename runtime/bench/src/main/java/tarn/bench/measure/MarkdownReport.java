package tarn.bench.measure;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Prints figures as rows of Markdown tables while they come in, and at the end the targets that were missed. */
public final class MarkdownReport {
    /** For a figure that has no target. */
    public static final double NONE = 0;

    private final List<Miss> misses = new ArrayList<>();
    private String section = "";

    private record Miss(double shareOfTarget, String row) {}

    public void section(String title) {
        section = title;
        System.out.printf(
                "%n### %s%n%n| Work | Tarn | Compared with | Ratio | Target |%n|---|--:|---|--:|---|%n", title);
    }

    /** A table of its own, with a column for each of some settings. With two, it also has the second over the first. */
    public void sideBySide(String title, Map<String, Map<String, Double>> byColumn) {
        List<Map<String, Double>> columns = List.copyOf(byColumn.values());
        boolean pair = columns.size() == 2;
        System.out.printf(
                "%n### %s%n%n| Work | %s |%n|---|%s%n",
                title,
                String.join(" | ", byColumn.keySet()) + (pair ? " | Ratio" : ""),
                "--:|".repeat(pair ? 3 : columns.size()));
        for (String work : columns.get(0).keySet()) {
            List<Double> figures = columns.stream()
                    .map(column -> Objects.requireNonNull(column.get(work)))
                    .toList();
            System.out.println(figures.stream()
                    .map(MarkdownReport::number)
                    .collect(Collectors.joining(
                            " | ",
                            "| " + work + " | ",
                            pair ? " | " + number(figures.get(1) / figures.get(0)) + "× |" : " |")));
        }
    }

    /** Rows a second, beside another's. */
    public void rate(String work, double tarn, String other, double theirs, double target) {
        ratio(work, number(tarn) + " rows/s", other + " " + number(theirs), tarn / theirs, target);
    }

    /** Milliseconds, beside the least of the others'. */
    public void time(String work, double tarn, Map<String, Double> others, double target) {
        String theirs = others.entrySet().stream()
                .map(e -> e.getKey() + " " + number(e.getValue()))
                .collect(Collectors.joining(", "));
        ratio(work, number(tarn) + " ms", theirs, Collections.min(others.values()) / tarn, target);
    }

    /** A figure that should not pass a limit. */
    public void atMost(String work, double tarn, String unit, double limit) {
        row(
                work,
                number(tarn) + " " + unit,
                "",
                "",
                limit == NONE ? "" : "≤ " + number(limit),
                limit == NONE ? 1 : limit / Math.max(tarn, 1e-9));
    }

    private void ratio(String work, String tarn, String others, double ratio, double target) {
        row(
                work,
                tarn,
                others,
                number(ratio) + "×",
                target == NONE ? "" : number(target) + "×",
                target == NONE ? 1 : ratio / target);
    }

    private void row(String work, String tarn, String others, String ratio, String target, double shareOfTarget) {
        String cells =
                String.join(" | ", work, tarn, others, ratio, shareOfTarget < 1 ? target + " **missed**" : target);
        System.out.println("| " + cells + " |");
        if (shareOfTarget < 1) {
            misses.add(new Miss(shareOfTarget, "| " + section + ": " + cells + " |"));
        }
    }

    public void printWorstFirst() {
        if (!misses.isEmpty()) {
            section("Missed targets, worst first");
            misses.stream()
                    .sorted(Comparator.comparingDouble(Miss::shareOfTarget))
                    .map(Miss::row)
                    .forEach(System.out::println);
        }
    }

    private static String number(double value) {
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros();
        return value >= 1_000 ? String.format(Locale.ROOT, "%,d", rounded.longValue()) : rounded.toPlainString();
    }
}
