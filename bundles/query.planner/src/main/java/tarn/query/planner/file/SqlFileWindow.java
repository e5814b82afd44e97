package tarn.query.planner.file;

import java.io.EOFException;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.decode.DecoderInput;
import tarn.api.error.TarnException;
import tarn.api.sql.SqlFileParser;
import tarn.query.planner.lex.SqlLexer;
import tarn.query.planner.lex.SqlToken;
import tarn.query.planner.lex.SqlToken.TokenKind;
import tarn.query.planner.lex.SyntaxErrors;

/**
 * Runs the lexer over a file through a window. The window holds one piece, such as a statement or a row, so that a file
 * of any length takes little memory.
 */
final class SqlFileWindow {
    private static final int CHUNK = 16 << 10;

    /** A token that ends this near the window's end may read differently with more text. */
    private static final int LOOKAHEAD = 128;

    /** A token takes many times the memory of its text. */
    private static final int MAX_TOKENS_PER_COLUMN = 16;

    private static final int MIN_TOKEN_LIMIT = 20_000;

    private final DecoderInput input;
    private final Reader in;
    private final int maxTokens;
    private final char[] buffer = new char[CHUNK];
    private final List<SqlToken> piece = new ArrayList<>();
    private String text = "";
    private SqlLexer lexer = new SqlLexer(text, true);
    private SqlToken last = SqlToken.END;
    private SqlLexer.StringEscapes escapes = SqlLexer.StringEscapes.STANDARD;
    private boolean readToEnd;
    private boolean cut;

    /** The line of the index {@link #counted}. */
    private long line = 1;

    private int counted;

    SqlFileWindow(DecoderInput input, Reader in) {
        this.input = input;
        this.in = in;
        this.maxTokens =
                Math.max(MIN_TOKEN_LIMIT, MAX_TOKENS_PER_COLUMN * input.limits().columns());
    }

    /** The text that the piece's tokens are a part of. */
    String text() {
        return text;
    }

    /** The tokens since {@link #startPiece}. */
    List<SqlToken> piece() {
        return piece;
    }

    /** Where the piece, or the line that was read last, begins. */
    long line() {
        return line;
    }

    void setStringEscapes(SqlLexer.StringEscapes style) {
        escapes = style;
        lexer.setStringEscapes(style);
    }

    /** Whether the last token directly follows a comment that MySQL runs. mysqldump begins with such statements. */
    boolean followsMySqlComment() {
        return text.startsWith("*/", last.start() - 2) && text.startsWith("/*!", text.lastIndexOf("/*", last.start()));
    }

    /** Lets go of the tokens so far, and returns the first of the next piece. */
    SqlToken startPiece() throws IOException {
        piece.clear();
        return next();
    }

    /** Adds the next token to the piece, unless it is a semicolon or the file's end. */
    SqlToken next() throws IOException {
        last = lex();
        cut = last.kind() == TokenKind.END;
        if (!endsStatement(last)) {
            if (piece.isEmpty()) {
                countLinesTo(last.start());
            } else if (piece.size() == maxTokens) {
                throw invalid("a row or a CREATE TABLE has more than " + maxTokens + " words and symbols");
            }
            piece.add(last);
        }
        return last;
    }

    static boolean endsStatement(SqlToken token) {
        return token.is(";") || token.kind() == TokenKind.END;
    }

    /** The rest of the current line; null at the end of the file. It ends the piece. */
    @Nullable
    String readLine() throws IOException {
        piece.clear();
        int end = text.indexOf('\n', lexer.position());
        while (end < 0 && !readToEnd) {
            slide(lexer.position());
            end = text.indexOf('\n');
        }
        int start = lexer.position();
        countLinesTo(start);
        cut = end < 0;
        lexer.moveTo(cut ? text.length() : end + 1);
        if (cut) {
            return start == text.length() ? null : text.substring(start);
        }
        return text.substring(start, end > start && text.charAt(end - 1) == '\r' ? end - 1 : end);
    }

    /** For a row whose expressions have been worked out. */
    void checkRowLength(long length) {
        if (length > input.maxRowLength()) {
            throw input.rowTooLong(line);
        }
    }

    /** Refuses the file at the piece's line. */
    TarnException invalid(String reason) {
        return invalid(line, reason);
    }

    TarnException invalid(long atLine, String reason) {
        return SqlFileParser.refusal(atLine, reason, cut || isAtEndInsideStatement() ? new EOFException() : null);
    }

    private boolean isAtEndInsideStatement() {
        return readToEnd && lexer.position() == text.length() && !last.is(";");
    }

    private SqlToken lex() throws IOException {
        while (true) {
            try {
                SqlToken token = lexer.next(last);
                if (!isNearWindowEnd()) {
                    return token;
                }
            } catch (TarnException unreadable) {
                if (!isNearWindowEnd()) {
                    countLinesTo(lexer.lastStart());
                    cut = lexer.position() == text.length();
                    throw invalid(SyntaxErrors.problemOf(unreadable));
                }
            }
            slide(lexer.lastStart());
        }
    }

    private boolean isNearWindowEnd() {
        return !readToEnd && lexer.position() + LOOKAHEAD > text.length();
    }

    /** Drops the text before the piece and reads more. A long piece doubles the window, so the time stays linear. */
    private void slide(int resumeAt) throws IOException {
        int dropped = piece.isEmpty() ? resumeAt : piece.get(0).start();
        int kept = text.length() - dropped;
        countLinesTo(dropped);
        int room = input.maxRowLength() + LOOKAHEAD - kept;
        if (room <= 0) {
            throw input.rowTooLong(line);
        }
        int length = kept + Math.min(room, Math.max(CHUNK, kept));
        StringBuilder window = new StringBuilder(length).append(text, dropped, text.length());
        while (window.length() < length && !readToEnd) {
            int count = in.read(buffer, 0, Math.min(CHUNK, length - window.length()));
            readToEnd = count < 0;
            window.append(buffer, 0, Math.max(0, count));
        }
        text = window.toString();
        counted -= dropped;
        piece.replaceAll(token -> token.movedBack(dropped));
        last = piece.isEmpty() ? SqlToken.END : piece.get(piece.size() - 1);
        lexer = new SqlLexer(text, true);
        lexer.setStringEscapes(escapes);
        lexer.moveTo(resumeAt - dropped);
    }

    private void countLinesTo(int index) {
        for (; counted < index; counted++) {
            line += text.charAt(counted) == '\n' ? 1 : 0;
        }
    }
}
