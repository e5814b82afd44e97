package tarn.intake.sql;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.PushbackReader;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tarn.intake.json.BoundedText;
import tarn.intake.json.LongValue;
import tarn.intake.json.Syntax;
import tarn.intake.rows.OversizeRow;
import tarn.intake.rows.TextSize;

/**
 * Cuts SQL text into pieces that the parser can take in little memory: statements, and a long INSERT every so many
 * rows. Comments are dropped, and the text of strings is kept apart, so that the parser never has to unescape one.
 */
final class Statements {
    private static final int PIECE_LENGTH = 32 << 10;
    private static final int LONGEST_PIECE = 1 << 20;
    private static final int DEEPEST = 8;
    private static final Pattern INSERT_HEAD = Pattern.compile("(?is)\\s*insert\\s.*?\\bvalues\\s*(?=\\()");

    private final PushbackReader in;
    private final Syntax syntax;
    private final StringBuilder sql = new StringBuilder();
    private String head = "";
    private int line = 1;

    /**
     * Some SQL, in which each string is replaced by its index among the texts.
     *
     * @param line where it starts in the file
     * @param last whether the file ended before a semicolon
     */
    record Piece(String sql, List<String> texts, int line, boolean last) {}

    Statements(Reader text, Syntax syntax) {
        this.in = new PushbackReader(new BufferedReader(text));
        this.syntax = syntax;
    }

    /** Null at the end of the file. */
    @Nullable
    Piece next() throws IOException {
        sql.setLength(0);
        List<String> texts = new ArrayList<>();
        long textLength = 0;
        int start = line;
        int depth = 0;
        for (int c = read(); c >= 0; c = read()) {
            if (sql.isEmpty()) {
                start = line;
            }
            if (c == ';' && !sql.isEmpty()) {
                Piece piece = new Piece(head + sql, texts, start, false);
                head = "";
                return piece;
            } else if (c == ',' && depth == 0 && sql.length() + textLength > PIECE_LENGTH && endsARow()) {
                return continued(texts, start);
            } else if (c == '\'') {
                texts.add(quoted('\'', start));
                textLength += TextSize.of(texts.get(texts.size() - 1));
                sql.append('\'').append(texts.size() - 1).append('\'');
            } else if (c == '"' || c == '`') {
                sql.append('"')
                        .append(quoted((char) c, start).replace('"', '_'))
                        .append('"');
            } else if (skipsComment(c) || Character.isWhitespace(c) || c == '\uFEFF' || c == ';') {
                sql.append(sql.isEmpty() ? "" : " ");
            } else {
                depth += c == '(' ? 1 : c == ')' ? -1 : 0;
                sql.append((char) c);
            }
            if (depth > DEEPEST || sql.length() > LONGEST_PIECE || textLength > syntax.largestRow() + PIECE_LENGTH) {
                throw SqlFile.refusal(start, "the statement is too long or too deeply nested", null);
            }
        }
        return sql.isEmpty() ? null : new Piece(head + sql, texts, start, true);
    }

    private boolean endsARow() {
        return sql.toString().stripTrailing().endsWith(")")
                && (!head.isEmpty() || INSERT_HEAD.matcher(sql).lookingAt());
    }

    private Piece continued(List<String> texts, int start) {
        Piece piece = new Piece(head + sql, texts, start, false);
        Matcher insert = INSERT_HEAD.matcher(sql);
        if (head.isEmpty() && insert.lookingAt()) {
            head = insert.group();
        }
        return piece;
    }

    /** Reads to the closing quote. A doubled quote stands for itself. */
    private String quoted(char quote, int start) throws IOException {
        BoundedText text = new BoundedText(syntax);
        for (int c = read(); c >= 0; c = read()) {
            if (c == quote && !follows(quote)) {
                return text.finish();
            }
            try {
                text.write(c);
            } catch (LongValue | OversizeRow tooLong) {
                throw SqlFile.refusal(
                        start, "a value is longer than tarn.limit.value or the node's heap allows", tooLong);
            }
        }
        throw SqlFile.refusal(start, "a quote is never closed", new EOFException());
    }

    private boolean skipsComment(int first) throws IOException {
        boolean toLineEnd = first == '-' && follows('-');
        if (!toLineEnd && !(first == '/' && follows('*'))) {
            return false;
        }
        int c = read();
        while (c >= 0 && !(toLineEnd ? c == '\n' || c == '\r' : c == '*' && follows('/'))) {
            c = read();
        }
        return true;
    }

    private boolean follows(char expected) throws IOException {
        int c = in.read();
        if (c >= 0 && c != expected) {
            in.unread(c);
        }
        return c == expected;
    }

    private int read() throws IOException {
        int c = in.read();
        line += c == '\n' ? 1 : 0;
        return c;
    }
}
