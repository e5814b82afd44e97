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
import tarn.intake.json.BoundedTextWriter;
import tarn.intake.json.JsonParserConfig;
import tarn.intake.json.ValueTooLongException;
import tarn.intake.rows.RowTooLargeException;
import tarn.intake.text.TextSizeCounter;

/**
 * Splits SQL text into statements that the parser can handle in little memory. A long INSERT becomes several. Comments
 * are dropped, and string literals are extracted, so that the parser never has to unescape one.
 */
final class SqlFileSplitter {
    private static final int SPLIT_LENGTH = 32 << 10;
    private static final int MAX_STATEMENT_LENGTH = 1 << 20;
    private static final int MAX_NESTING = 8;
    private static final Pattern INSERT_PREFIX = Pattern.compile("(?is)\\s*insert\\s.*?\\bvalues\\s*(?=\\()");

    private final PushbackReader in;
    private final JsonParserConfig parserConfig;
    private final StringBuilder sql = new StringBuilder();
    private String insertPrefix = "";
    private int line = 1;

    /**
     * One statement, in which each string literal is replaced by its index in {@code literals}.
     *
     * @param line where it starts in the file
     * @param unterminated whether the file ended before a semicolon
     */
    record SqlFileStatement(String sql, List<String> literals, int line, boolean unterminated) {}

    SqlFileSplitter(Reader text, JsonParserConfig parserConfig) {
        this.in = new PushbackReader(new BufferedReader(text));
        this.parserConfig = parserConfig;
    }

    /** Null at the end of the file. */
    @Nullable
    SqlFileStatement next() throws IOException {
        sql.setLength(0);
        List<String> literals = new ArrayList<>();
        long literalBytes = 0;
        int startLine = line;
        int depth = 0;
        for (int c = read(); c >= 0; c = read()) {
            if (sql.isEmpty()) {
                startLine = line;
            }
            if (c == ';' && !sql.isEmpty()) {
                SqlFileStatement statement = new SqlFileStatement(insertPrefix + sql, literals, startLine, false);
                insertPrefix = "";
                return statement;
            } else if (c == ',' && depth == 0 && sql.length() + literalBytes > SPLIT_LENGTH && endsWithInsertRow()) {
                return splitInsert(literals, startLine);
            } else if (c == '\'') {
                literals.add(readQuoted('\'', startLine));
                literalBytes += TextSizeCounter.of(literals.get(literals.size() - 1));
                sql.append('\'').append(literals.size() - 1).append('\'');
            } else if (c == '"' || c == '`') {
                sql.append('"')
                        .append(readQuoted((char) c, startLine).replace('"', '_'))
                        .append('"');
            } else if (skipComment(c) || Character.isWhitespace(c) || c == '\uFEFF' || c == ';') {
                sql.append(sql.isEmpty() ? "" : " ");
            } else {
                depth += c == '(' ? 1 : c == ')' ? -1 : 0;
                sql.append((char) c);
            }
            if (depth > MAX_NESTING
                    || sql.length() > MAX_STATEMENT_LENGTH
                    || literalBytes > parserConfig.maxRowBytes() + SPLIT_LENGTH) {
                throw SqlFileConverter.invalidSql(startLine, "the statement is too long or too deeply nested", null);
            }
        }
        return sql.isEmpty() ? null : new SqlFileStatement(insertPrefix + sql, literals, startLine, true);
    }

    private boolean endsWithInsertRow() {
        return sql.toString().stripTrailing().endsWith(")")
                && (!insertPrefix.isEmpty() || INSERT_PREFIX.matcher(sql).lookingAt());
    }

    private SqlFileStatement splitInsert(List<String> literals, int startLine) {
        SqlFileStatement statement = new SqlFileStatement(insertPrefix + sql, literals, startLine, false);
        Matcher insert = INSERT_PREFIX.matcher(sql);
        if (insertPrefix.isEmpty() && insert.lookingAt()) {
            insertPrefix = insert.group();
        }
        return statement;
    }

    /** Reads to the closing quote. A doubled quote stands for itself. */
    private String readQuoted(char quote, int startLine) throws IOException {
        BoundedTextWriter text = new BoundedTextWriter(parserConfig);
        for (int c = read(); c >= 0; c = read()) {
            if (c == quote && !consumeIf(quote)) {
                return text.finish();
            }
            try {
                text.write(c);
            } catch (ValueTooLongException | RowTooLargeException tooLong) {
                throw SqlFileConverter.invalidSql(
                        startLine, "a value is longer than tarn.limit.value or the node's heap allows", tooLong);
            }
        }
        throw SqlFileConverter.invalidSql(startLine, "a quote is never closed", new EOFException());
    }

    private boolean skipComment(int first) throws IOException {
        boolean toLineEnd = first == '-' && consumeIf('-');
        if (!toLineEnd && !(first == '/' && consumeIf('*'))) {
            return false;
        }
        int c = read();
        while (c >= 0 && !(toLineEnd ? c == '\n' || c == '\r' : c == '*' && consumeIf('/'))) {
            c = read();
        }
        return true;
    }

    private boolean consumeIf(char expected) throws IOException {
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
