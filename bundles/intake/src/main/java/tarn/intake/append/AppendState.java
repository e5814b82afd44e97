package tarn.intake.append;

import java.util.Map;

/**
 * What the pieces of one watched file leave for the next.
 *
 * @param pieceId the last piece that this state accounts for, so that after a crash it is not taken twice
 * @param charset with its byte order, which only the first piece shows; empty before that piece
 * @param options those that were detected, such as the separator and the order of dates
 * @param tail what the bytes are that are stored with this state
 * @param waitFactor how many times the usual wait the tail is given
 */
record AppendState(
        String pieceId, String charset, String preamble, Map<String, String> options, TailKind tail, int waitFactor) {
    static final AppendState NEW = new AppendState("", "", "", Map.of(), TailKind.NONE, 1);

    /** Stored by number, so add new ones at the end. */
    enum TailKind {
        NONE,
        /** A last row that waits for its line end. */
        WAITING,
        /** The same, behind rows that could not be read without it. */
        WAITING_WITH_ROWS,
        /** The wait is over, and the bytes may or may not have been loaded. */
        LOADING,
        /** They were loaded. They stay so that a late end of their line is recognised. */
        LOADED;

        boolean isWaiting() {
            return this == WAITING || this == WAITING_WITH_ROWS;
        }
    }

    AppendState withTail(String id, TailKind next, int nextPatience) {
        return new AppendState(id, charset, preamble, options, next, nextPatience);
    }

    boolean isEmpty() {
        return preamble.isEmpty() && options.isEmpty() && tail == TailKind.NONE;
    }
}
