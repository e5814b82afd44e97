package tarn.query.planner.file;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import tarn.api.decode.DecoderInput;
import tarn.api.decode.InputOptions;
import tarn.api.node.Launch;
import tarn.api.node.Limits;
import tarn.query.planner.lex.SqlLexer;
import tarn.query.planner.lex.SqlToken;

class SqlFileWindowTest {
    private static final String STATEMENT =
            "insert /* a; b */ into t values ('it''s;', E'\\'', $x$;$x$, 1.5e+10, a::float(2)); -- c'\n";

    @Test
    void tokensAndLinesDoNotDependOnWhereTheWindowEnds() throws IOException {
        List<String> expected =
                SqlLexer.tokenize(STATEMENT).stream().map(SqlToken::text).toList();
        for (int padding = 0; padding < STATEMENT.length(); padding++) {
            SqlFileWindow window = open(" ".repeat(padding) + STATEMENT.repeat(400));
            for (int line = 1; line <= 400; line++) {
                List<String> found = new ArrayList<>(List.of(window.startPiece().text()));
                while (found.size() < expected.size()) {
                    found.add(window.next().text());
                }
                assertEquals(expected, found);
                assertEquals(line, window.line());
            }
            assertEquals(SqlToken.END, window.startPiece());
        }
    }

    @Test
    void aTextMayBeLongerThanTheWindowButNotThanARow() throws IOException {
        assertEquals(
                50_000,
                open("'" + "x".repeat(50_000) + "';").startPiece().text().length());
        SqlFileWindow tooLong = open("\n'" + "x".repeat(200_000) + "';");
        assertEquals(
                "line 2",
                assertThrows(IllegalStateException.class, tooLong::startPiece).getMessage());
    }

    private static SqlFileWindow open(String text) {
        TextInput input = new TextInput(text);
        return new SqlFileWindow(input, input.openText());
    }

    private record TextInput(String text) implements DecoderInput {
        @Override
        public long size() {
            return text.length();
        }

        @Override
        public InputStream openBytes() {
            return new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
        }

        @Override
        public Reader openText() {
            return new StringReader(text);
        }

        @Override
        public InputOptions options() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Limits limits() {
            return new Launch(key -> null).limits();
        }

        @Override
        public int maxRowLength() {
            return 100_000;
        }

        @Override
        public RuntimeException rowTooLong(long line) {
            return new IllegalStateException("line " + line);
        }
    }
}
