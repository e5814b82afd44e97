package tarn.intake.json;

import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import tarn.api.error.TarnException;
import tarn.api.load.Body;
import tarn.intake.body.Budget;
import tarn.intake.refusal.BadRows;
import tarn.intake.rows.OversizeRow;
import tarn.intake.rows.Pass;
import tarn.intake.rows.TableRows;

/**
 * Lets idle cores help with a large body. Its own thread reads from the start, and helpers read pieces from the end
 * backwards, until they meet. A piece counts only if it is JSON by itself and all its rows fit the table as it is.
 * Otherwise the body's own thread reads on, so it alone finds errors, bad rows and new columns, and in their order.
 */
final class Pieces {
    private static final int SMALLEST_PIECE = 64 << 10;
    private static final int PIECES_PER_MEMBER = 4;

    private final Body body;
    private final Syntax syntax;
    private final TableRows table;
    private final Helpers helpers;
    private final List<Cut> cuts;
    private final NavigableMap<Integer, Piece> byCut = new ConcurrentSkipListMap<>();

    /** The cuts from this one up to {@link #helped} begin pieces that nobody has taken. */
    private int untaken;

    private int helped;
    private volatile boolean abandoned;

    private record Piece(Pass pass, Budget.Share memory) {}

    private Pieces(Body body, Syntax syntax, TableRows table, Helpers helpers, List<Cut> cuts) {
        this.body = body;
        this.syntax = syntax;
        this.table = table;
        this.helpers = helpers;
        this.cuts = cuts;
        this.helped = cuts.size();
    }

    /** Reads a body into a table, with whatever help is worth having. */
    static void read(Body body, Syntax syntax, TableRows table, BadRows bad, Helpers helpers) throws IOException {
        int members = helpers.members();
        int count = (int) Math.min(body.size() / SMALLEST_PIECE, (long) PIECES_PER_MEMBER * members);
        boolean worthHelp = count >= PIECES_PER_MEMBER && members > 1 && syntax.isUsual();
        try (PlainBody own = new PlainBody(body, syntax, table, bad)) {
            if (!worthHelp || !new Pieces(body, syntax, table, helpers, Cut.find(body, count)).share(own, members)) {
                own.readBefore(Long.MAX_VALUE);
            }
        }
    }

    /** Returns whether the table has all the rows. If not, it has none of the helpers'. */
    private boolean share(PlainBody own, int members) throws IOException {
        try {
            helpers.crew().run(members, member -> work(member, own), () -> abandoned = true);
            if (abandoned || helped == cuts.size() || !own.isAt(cuts.get(helped))) {
                return false;
            }
            byCut.values().forEach(piece -> table.append(piece.pass().table(table.target())));
            return true;
        } finally {
            byCut.values().forEach(piece -> piece.memory().close());
            for (Piece piece : byCut.values()) {
                piece.pass().close();
            }
        }
    }

    private void work(int member, PlainBody own) throws IOException {
        if (member > 0) {
            for (int cut = takeLast(); cut >= 0; cut = takeLast()) {
                help(cut);
            }
            return;
        }
        for (Cut cut : cuts) {
            own.readBefore(cut.start());
            if (!takeFirst()) {
                return;
            }
        }
    }

    private synchronized boolean takeFirst() {
        return untaken++ < helped;
    }

    /** Returns -1 if no piece is left, or the memory for one is wanted elsewhere. */
    private synchronized int takeLast() {
        Budget.Share memory =
                abandoned || untaken >= helped ? null : helpers.budget().spareForRows(body.size() / cuts.size());
        if (memory == null) {
            return -1;
        }
        byCut.put(--helped, new Piece(table.passForPiece(memory.amount()), memory));
        return helped;
    }

    private void help(int cut) {
        Pass pass = Objects.requireNonNull(byCut.get(cut)).pass();
        TableRows rows = pass.table(table.target());
        PlainReader reader = new PlainReader(rows, syntax);
        Cut next = cut + 1 < cuts.size() ? cuts.get(cut + 1) : null;
        try (RowCursor cursor = syntax.open(Cut.piece(body, cuts.get(cut), next))) {
            while (!abandoned && cursor.next()) {
                if (reader.readRow(cursor.parser()) != null || !pass.settled()) {
                    abandoned = true;
                }
            }
            pass.finish();
        } catch (IOException | TarnException | OversizeRow notAlone) {
            abandoned = true;
        }
    }
}
