package tarn.query.engine;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Caller;
import tarn.api.query.Plan;
import tarn.kit.Quantities;
import tarn.kit.Suggestions;
import tarn.query.engine.fanout.Answer;
import tarn.query.engine.fanout.Fanout;

/** What one query did and how long it took. Its own thread writes it, and {@code query status} reads it meanwhile. */
final class Trace {
    private static final int LONGEST_TEXT = 2_000;
    private static final int MOST_COLUMNS = 64;

    private final Caller caller;
    private final String dbms;
    private final String sql;
    private final long start = System.nanoTime();
    private long id;
    private int probes;
    private long planNanos;
    private long outputNanos;
    private long totalNanos = -1;
    private long rows;
    private Supplier<List<String>> fragments = List::of;
    private List<Answer> answers = List.of();
    private Omissions omissions = Omissions.NONE;
    private int nodes;
    private String error = "";

    Trace(String dbms, String sql, Caller caller) {
        this.caller = caller;
        this.dbms = dbms;
        this.sql = cut(sql);
    }

    /**
     * A query as it stands.
     *
     * @param fragments as text: the one that the sites run, and then the steps after the merge
     * @param probes how many of the answers came during planning
     * @param planNanos includes the search for a period's anchor
     */
    record Summary(
            long id,
            String dbms,
            String sql,
            String status,
            long rows,
            int nodes,
            Omissions omissions,
            Supplier<List<String>> fragments,
            List<Answer> answers,
            int probes,
            long planNanos,
            long outputNanos,
            long totalNanos,
            String error) {

        /** The figures of {@code stat=true}. */
        Map<String, Object> statistics() {
            Map<String, Object> figures = new LinkedHashMap<>();
            figures.put("Count", rows);
            figures.put("Time", Quantities.clock(Duration.ofNanos(totalNanos)));
            figures.put("Nodes", nodes);
            omissions.addTo(figures);
            return figures;
        }
    }

    /** A confined caller is shown only the queries that it made under its present rights. */
    boolean isSeenBy(Caller viewer) {
        return !viewer.confined()
                || (viewer.name().equals(caller.name()) && viewer.databases().equals(caller.databases()));
    }

    synchronized void number(long assigned) {
        id = assigned;
    }

    /** A small plan is described only if someone asks. Of a large one, just the description is kept. */
    synchronized void planned(Plan plan, int answersSoFar) {
        if (sql.length() <= LONGEST_TEXT && plan.columns().size() <= MOST_COLUMNS) {
            fragments = () -> describe(plan);
        } else {
            List<String> texts = describe(plan);
            fragments = () -> texts;
        }
        probes = answersSoFar;
        planNanos = System.nanoTime() - start;
        rows = 0;
    }

    synchronized void delivered(int moreRows, long nanos) {
        rows += moreRows;
        outputNanos += nanos;
    }

    synchronized void end(Fanout fanout, @Nullable Throwable failure) {
        totalNanos = System.nanoTime() - start;
        answers = fanout.answers();
        omissions = new Omissions(fanout.missing(), fanout.unheard());
        nodes = fanout.answeringSites();
        error = failure == null ? "" : cut(Objects.requireNonNullElse(failure.getMessage(), failure.toString()));
        if (caller.confined()) {
            error = Suggestions.keepHints(error, caller::sees);
        }
    }

    synchronized Summary summary() {
        boolean running = totalNanos < 0;
        String status = running ? "running" : error.isEmpty() ? "completed" : "failed";
        return new Summary(
                id,
                dbms,
                sql,
                status,
                rows,
                nodes,
                omissions,
                fragments,
                answers,
                probes,
                planNanos,
                outputNanos,
                running ? System.nanoTime() - start : totalNanos,
                error);
    }

    private static List<String> describe(Plan plan) {
        List<String> texts = new ArrayList<>(
                List.of(cut(FragmentText.of(plan.fragment(), plan.fragment().table(), LONGEST_TEXT))));
        plan.steps().forEach(step -> texts.add(cut(FragmentText.of(step, "merged", LONGEST_TEXT))));
        return texts;
    }

    private static String cut(String text) {
        return text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) + "…" : text;
    }
}
