package tarn.intake.append;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.intake.append.AppendState.TailKind;
import tarn.intake.body.ReopenableInput;

/**
 * Loads the pieces of one watched name. A piece is loaded first and its state is saved after, so after a crash the same
 * text is loaded under the same id, and adds nothing.
 */
final class AppendedFile {
    private static final Logger LOG = LoggerFactory.getLogger(AppendedFile.class);

    /** A last line that lacks cells, or does not parse, is more likely to go on. */
    private static final int CUT_LINE_WAIT_FACTOR = 15;

    /** A buffered writer stops in the middle of a line until its next block is full. */
    private static final int FULL_BLOCK_WAIT_FACTOR = 900;

    private static final int SMALL_PIECE_BYTES = 1 << 20;
    private static final int BLOCK_BYTES = 4_096;
    private static final byte[] LITTLE_ENDIAN_MARK = {(byte) 0xFF, (byte) 0xFE};

    private final WatchedLines file;
    private final AppendStateFiles states;
    private AppendState state;

    AppendedFile(WatchedLines file, AppendStateFiles states) throws IOException {
        this.file = file;
        this.states = states;
        this.state = states.read(file.name());
    }

    /** @param finished whether the last line is known to be whole */
    void add(ReopenableInput piece, String id, boolean finished) throws IOException {
        if (state.pieceId().equals(id)) {
            return;
        }
        if (state.tail() == TailKind.LOADING) {
            loadTail();
        }
        Charset charset = charsetOf(piece);
        // A finished piece may be compressed, and must not be read to its end before the limit on bodies applies.
        LineEnds ends = finished && state.tail() == TailKind.NONE ? null : LineEnds.of(piece, charset);
        ReopenableInput whole = finished || ends == null ? piece : piece.before(ends.completeLinesLength());
        boolean isNewFile = !state.preamble().isEmpty() && !continues(whole);
        ReopenableInput text = piece;
        if (isNewFile) {
            loadTail();
            state = startNewFile(whole, charset);
        } else if (ends != null && state.tail() != TailKind.NONE) {
            text = joinToTail(piece, ends.firstLineLength());
        }
        state = new AppendState(
                state.pieceId(), charset.name(), state.preamble(), state.options(), state.tail(), state.waitFactor());
        load(text, id, finished, ends != null && ends.size() % BLOCK_BYTES == 0);
    }

    /** Ends the wait for a line end, if there is one. */
    void loadTail() throws IOException {
        ReopenableInput tail = states.tail(file.name());
        if (state.tail().isWaiting()) {
            save(state.withTail(state.pieceId(), TailKind.LOADING, 1), tail);
        }
        if (state.tail() == TailKind.LOADING) {
            ReopenableInput text = behindPreamble(tail);
            boolean oneLine = LineEnds.of(tail, charset()).completeLinesLength() == 0;
            loadRows(text, outline(text), state.pieceId() + ".tail", false);
            save(
                    state.withTail(state.pieceId(), oneLine ? TailKind.LOADED : TailKind.NONE, 1),
                    oneLine ? tail : ReopenableInput.EMPTY);
        }
    }

    private void load(ReopenableInput piece, String id, boolean finished, boolean endsWithBlock) throws IOException {
        ReopenableInput text = behindPreamble(piece);
        if (finished) {
            loadRows(text, outline(text), id, false);
            save(state.withTail(id, TailKind.NONE, 1), ReopenableInput.EMPTY);
            return;
        }
        LineEnds ends = LineEnds.of(text, charset());
        StructureOnlySink outline = outline(text.before(ends.completeLinesLength()));
        long cut = ends.startOf(outline.openLine());
        if (cut < ends.completeLinesLength()) {
            outline = outline(text.before(cut));
        }
        if (cut == ends.size()) {
            loadRows(text, outline, id, false);
            save(state.withTail(id, TailKind.NONE, 1), ReopenableInput.EMPTY);
        } else if (loadRows(text.before(cut), outline, id, true)) {
            boolean looksWhole = outline(behindPreamble(text.from(cut))).isFull();
            int patience = endsWithBlock ? FULL_BLOCK_WAIT_FACTOR : looksWhole ? 1 : CUT_LINE_WAIT_FACTOR;
            save(state.withTail(id, TailKind.WAITING, patience), text.from(cut));
        } else {
            save(state.withTail(id, TailKind.WAITING_WITH_ROWS, 1), piece);
        }
    }

    /**
     * Loads whole lines, or sets them aside. Returns false if they wait instead: the line that follows may be the one
     * that settles the order of dates or the decimal mark.
     */
    private boolean loadRows(ReopenableInput text, StructureOnlySink outline, String id, boolean lineFollows)
            throws IOException {
        Map<String, String> options = new HashMap<>(state.options());
        try {
            if (!outline.isEmpty()
                    || (outline.preamble().isEmpty() && state.pieceId().isEmpty() && !lineFollows)) {
                options.putAll(file.load(text, state.options(), id));
            } else if (!outline.preamble().equals(state.preamble())) {
                LOG.info("The watched file {} has a header and no rows so far.", file.name());
            }
        } catch (TarnException failure) {
            file.requirePermanent(failure);
            if (lineFollows && state.tail() != TailKind.WAITING_WITH_ROWS) {
                return false;
            }
            file.saveRejected(text, state.options(), failure);
        }
        String preamble = outline.preamble().isEmpty() ? state.preamble() : outline.preamble();
        state = new AppendState(state.pieceId(), state.charset(), preamble, options, state.tail(), state.waitFactor());
        return true;
    }

    /** Returns the text to load: the piece behind the waiting tail, unless the piece begins with a row of its own. */
    private ReopenableInput joinToTail(ReopenableInput piece, long firstLineLength) throws IOException {
        ReopenableInput tail = states.tail(file.name());
        ReopenableInput firstLine = piece.before(firstLineLength);
        StructureOnlySink alone = outline(behindPreamble(firstLine));
        StructureOnlySink joined = outline(behindPreamble(tail.followedBy(firstLine)));
        if (state.tail().isWaiting()) {
            if (!alone.isFull() || joined.isSound() || joined.openLine() > 0) {
                return tail.followedBy(piece);
            }
            loadTail();
        } else if (!alone.isEmpty()
                && joined.isFull()
                && !(alone.isFull() && outline(behindPreamble(tail)).isFull())) {
            file.saveRejected(
                    behindPreamble(tail.followedBy(firstLine)),
                    state.options(),
                    new TarnException(
                            ErrorCode.BAD_DATA,
                            "The end of this line came after its beginning had been read as a whole row, which may be"
                                    + " wrong. Raise tarn.watch.line.millis to the writer's longest pause."));
            return piece.from(firstLineLength);
        }
        return piece;
    }

    /**
     * A logger writes its header again whenever it finds its file gone. Under the same header the earlier options
     * stay, for the pieces that cannot be read without them.
     */
    private AppendState startNewFile(ReopenableInput piece, Charset charset) throws IOException {
        AppendState earlier = state;
        state = new AppendState(earlier.pieceId(), charset.name(), "", Map.of(), TailKind.NONE, 1);
        if (!earlier.options().isEmpty()
                && isSmall(piece)
                && outline(piece).preamble().equals(earlier.preamble())) {
            long badRows = countBadRows(piece, Map.of());
            if (badRows > 0 ? countBadRows(piece, earlier.options()) < badRows : agrees(piece, earlier.options())) {
                return new AppendState(earlier.pieceId(), charset.name(), "", earlier.options(), TailKind.NONE, 1);
            }
        }
        return state;
    }

    /** Trying both readings takes several passes, and a large file can be expected to settle itself. */
    private static boolean isSmall(ReopenableInput piece) throws IOException {
        try (InputStream in = piece.before(SMALL_PIECE_BYTES).open()) {
            return in.transferTo(OutputStream.nullOutputStream()) < SMALL_PIECE_BYTES;
        }
    }

    /** Whether a piece that needs no options reveals none that differ from these. */
    private boolean agrees(ReopenableInput piece, Map<String, String> options) throws IOException {
        return options.entrySet().containsAll(outline(piece).options().entrySet()) && countBadRows(piece, options) == 0;
    }

    private long countBadRows(ReopenableInput piece, Map<String, String> options) throws IOException {
        try {
            return file.countBadRows(piece, options);
        } catch (TarnException failure) {
            file.requirePermanent(failure);
            return Long.MAX_VALUE;
        }
    }

    private boolean continues(ReopenableInput piece) throws IOException {
        try {
            return file.continues(piece, state.preamble());
        } catch (TarnException failure) {
            file.requirePermanent(failure);
            return true;
        }
    }

    private StructureOnlySink outline(ReopenableInput text) throws IOException {
        StructureOnlySink outline = new StructureOnlySink();
        try {
            file.decode(text, state.options(), outline);
        } catch (TarnException failure) {
            file.requirePermanent(failure);
            outline.markUnreadable();
        }
        return outline;
    }

    private ReopenableInput behindPreamble(ReopenableInput text) {
        if (state.preamble().isEmpty() && !state.charset().matches("UTF-(16|32)LE")) {
            return text;
        }
        // Without a byte-order mark, "utf-16" is read as big-endian.
        String mark = state.charset().matches("UTF-(16|32)LE") ? "\uFEFF" : "";
        return ReopenableInput.of((mark + state.preamble()).getBytes(charset())).followedBy(text);
    }

    private Charset charset() {
        return Charset.forName(state.charset());
    }

    private Charset charsetOf(ReopenableInput piece) throws IOException {
        Charset given = file.charset();
        if (!given.name().matches("UTF-(16|32)")) {
            return given;
        }
        try (InputStream in = piece.open()) {
            boolean littleEndian = Arrays.equals(in.readNBytes(2), LITTLE_ENDIAN_MARK)
                    || state.charset().endsWith("LE");
            return Charset.forName(given.name() + (littleEndian ? "LE" : "BE"));
        }
    }

    private void save(AppendState next, ReopenableInput tail) throws IOException {
        states.write(file.name(), next, tail);
        state = next;
    }
}
