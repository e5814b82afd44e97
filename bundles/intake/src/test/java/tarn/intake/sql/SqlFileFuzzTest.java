package tarn.intake.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.decode.InputOptions;
import tarn.api.error.TarnException;
import tarn.api.function.FunctionLibrary;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Limits;
import tarn.api.sql.SqlFileParser;
import tarn.columns.time.TimeOptions;
import tarn.intake.body.ByteArrayBody;
import tarn.intake.body.IntakeMemory;
import tarn.intake.decode.BodyDecoder;
import tarn.intake.decode.TableSink;
import tarn.intake.json.JsonParserConfig;
import tarn.intake.rejection.RejectedRows;
import tarn.intake.rows.ParsePass;
import tarn.intake.rows.ParsePass.ParseContext;
import tarn.intake.rows.TargetTable;
import tarn.kit.testing.FakeHome;
import tarn.kit.testing.FakeSwitchboard;
import tarn.query.functions.BuiltInFunctions;
import tarn.query.planner.file.SqlFileService;

/** The build replays the inputs; JAZZER_FUZZ=1 seeks new ones. */
class SqlFileFuzzTest {
    private static final TargetTable TARGET = new TargetTable("plant", "t", "0");
    private static final Schema KNOWN = new Schema(List.of(new Column("s", ColumnType.TEXT)));
    private static final Limits LIMITS = new Launch(key -> null).limits();
    private static final JsonParserConfig CONFIG = JsonParserConfig.defaults(LIMITS);
    private static final SqlFileParser PARSER =
            new SqlFileService(new FakeSwitchboard().add(FunctionLibrary.class, new BuiltInFunctions()));
    private static final List<String> PARTS = List.of(
            ("insert into t values (~create table t (~copy t from stdin;\n~\\.~(~)~,~;~'~\"~E'~\\~\n~\t~--~/*~$$~::~[~||~"
                            + "-~1~.5e~s ~ default ~char(~replace(~unistr(~cast(~ as ~u00e9~set ~create trigger begin ")
                    .split("~"));

    @TempDir
    static Path root;

    @ValueSource(
            strings = {
                "CREATE TABLE t (s text DEFAULT 'a'::text, n int[]); INSERT INTO t VALUES (replace('a','b',char(10)), 1);",
                "\\restrict k\nSET a = on;\nCOPY public.t (s) FROM stdin;\na\\tb\n\\N\n\\.\nSELECT setval('s', 1);"
            })
    @FuzzTest(maxDuration = "30s")
    void anyTextIsReadOrRefused(@Nullable String text) throws IOException {
        try {
            read(Objects.requireNonNullElse(text, ""));
        } catch (TarnException refusal) {
            assertTrue(refusal.code().httpStatus() < 500, refusal.getMessage());
        }
    }

    @ValueSource(strings = {"O'Brien; \\", "a\tb\r\n\\.\n-- c /* $$", "\\N"})
    @FuzzTest(maxDuration = "30s")
    void everySpellingOfATextGivesThatText(@Nullable String input) throws IOException {
        String text = "<"
                + new String(Objects.requireNonNullElse(input, "").getBytes(UTF_8), UTF_8).replace("\uFEFF", "") + ">";
        String escaped = text.replace("\\", "\\\\")
                .replace("\n", "\\n")
                .replace("\r", "\\r")
                .replace("\t", "\\t");
        String sql = "INSERT INTO t VALUES ('" + text.replace("'", "''") + "'), (E'" + escaped.replace("'", "\\'")
                + "');\nCOPY t (s) FROM stdin;\n" + escaped + "\n\\.\n";
        assertEquals(List.of(text, text, text), read(sql));
    }

    @Test
    void seededJumblesOfSyntax() throws IOException {
        Random random = new Random(15);
        for (int round = 0; round < 3_000; round++) {
            StringBuilder text = new StringBuilder(PARTS.get(random.nextInt(3)));
            random.ints(random.nextInt(12), 0, PARTS.size()).forEach(part -> text.append(PARTS.get(part)));
            anyTextIsReadOrRefused(text.toString());
            everySpellingOfATextGivesThatText(text.toString());
        }
    }

    /** The file is read through a window of 16,384 characters, whose end falls on each character in turn. */
    @Test
    void aFileReadsTheSameWhereverItsWindowEnds() throws IOException {
        String sql = "INSERT INTO t VALUES ('a''b'), /* ' */ (E'c\\'d'), -- '\n($x$;$x$::text), (-1.5e+3);\n"
                + "COPY t (s) FROM stdin;\r\ne\r\n\\.\n" + " ".repeat(200);
        for (int padding = 16_384 - sql.length(); padding < 16_384; padding++) {
            assertEquals(List.of("a'b", "c'd", ";", "-1.5e+3", "e"), read(" ".repeat(padding) + sql));
        }
    }

    private static List<Object> read(String sql) throws IOException {
        Home home = new FakeHome(root);
        SqlFileDecoder decoder = new SqlFileDecoder(PARSER, "t", KNOWN, ZoneOffset.UTC);
        try (ParsePass pass = new ParsePass(
                        new ParseContext(target -> KNOWN, TimeOptions.in(ZoneOffset.UTC), 0, LIMITS, home, 1 << 20));
                RejectedRows rejected = new RejectedRows(new IntakeMemory(1 << 24, Duration.ZERO), home)) {
            new BodyDecoder(decoder, decoder.format(), InputOptions.JSON)
                    .decode(new ByteArrayBody(sql.getBytes(UTF_8)), CONFIG, new TableSink(TARGET, pass, rejected));
            List<Object> values = new ArrayList<>();
            if (pass.finish()) {
                pass.table(TARGET).rows().forEach(block -> {
                    for (int row = 0; row < block.rows() && !block.vectors().isEmpty(); row++) {
                        values.add(block.vectors().get(0).get(row));
                    }
                });
            }
            return values;
        }
    }
}
