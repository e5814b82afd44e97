package tarn.intake.refusal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.load.Body;
import tarn.api.node.Home;
import tarn.intake.body.Budget;
import tarn.intake.body.Spool;
import tarn.intake.json.JsonText;
import tarn.intake.rows.Target;

/** The bad rows of one reading of a body, with their reasons, held back until the good rows are stored. */
public final class BadRows implements Closeable {
    private static final int REASONS_SHOWN = 10;

    private final Budget budget;
    private final Home home;
    private final List<Reason> first = new ArrayList<>(0);
    private final Map<Integer, String> byMessage = new HashMap<>(0);
    private @Nullable Held held;
    private int message;
    private long count;

    public BadRows(Budget budget, Home home) {
        this.budget = budget;
        this.home = home;
    }

    /** Writes a row as one JSON value. */
    @FunctionalInterface
    public interface Row {
        void writeTo(JsonGenerator out) throws IOException;
    }

    /** Why a row was refused, and the table that it was meant for if that is known. */
    record Reason(@Nullable Target target, String text) {}

    private record Held(Spool rows, JsonGenerator json, Spool reasons) {}

    /** Says which of several messages the next rows come from. */
    public void inMessage(int index) {
        message = index;
    }

    public void add(@Nullable Target target, String reason, Row row) throws IOException {
        if (held == null) {
            Spool rows = new Spool(budget, home);
            held = new Held(rows, JsonText.generator(rows), new Spool(budget, home));
        }
        row.writeTo(held.json());
        held.json().writeRaw('\n');
        held.reasons().write((reason + "\n").getBytes(UTF_8));
        byMessage.putIfAbsent(message, reason);
        if (count++ < REASONS_SHOWN) {
            first.add(new Reason(target, reason));
        }
    }

    public long count() {
        return count;
    }

    public List<String> firstReasons() {
        return count == 0 ? List.of() : first.stream().map(Reason::text).toList();
    }

    /** The first reason in each message that has one. */
    public Map<Integer, String> byMessage() {
        return byMessage;
    }

    /** Puts the rows, if there are any, in the error directory. */
    public void setAside(ErrorDirectory errors, Refusal refusal) throws IOException {
        if (held != null) {
            held.json().flush();
            try (Body rows = held.rows().body();
                    Body reasons = held.reasons().body();
                    InputStream rowBytes = rows.open();
                    InputStream reasonBytes = reasons.open()) {
                errors.addRows(refusal, rowBytes, reasonBytes, count, first);
            }
        }
    }

    @Override
    public void close() {
        if (held != null) {
            held.rows().close();
            held.reasons().close();
        }
    }
}
