package tarn.intake.decode;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.core.JsonParseException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.decode.InputOptions;
import tarn.api.load.BufferedBody;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Limits;
import tarn.columns.time.TimeOptions;
import tarn.columns.vector.BlockOps;
import tarn.intake.body.IntakeMemory;
import tarn.intake.body.IntakeMemory.RowReservation;
import tarn.intake.json.JsonParserConfig;
import tarn.intake.rejection.RejectedRows;
import tarn.intake.rows.ParsePass;
import tarn.intake.rows.ParsePass.ParseContext;
import tarn.intake.rows.TableRows;
import tarn.intake.rows.TargetTable;
import tarn.kit.testing.FakeHome;

/** A body must give the same result in parallel as on one thread. JSON is written with ` for ". */
class ParallelJsonReaderTest {
    private static final int ROWS = 9_000;
    private static final TargetTable TARGET = new TargetTable("plant", "t", "0");
    private static final Schema KNOWN = new Schema(List.of(
            new Column("timestamp", ColumnType.TIMESTAMP),
            new Column("tag", ColumnType.TEXT),
            new Column("value", ColumnType.FLOAT),
            new Column("n", ColumnType.INT),
            new Column("rare", ColumnType.BOOL)));

    private final Limits limits = new Launch(key -> null).limits();
    private final Home home;
    private IntakeMemory budget = new IntakeMemory(64 << 20, Duration.ZERO);

    ParallelJsonReaderTest(@TempDir Path root) {
        home = new FakeHome(root);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"[|,|]", "''|'\n'|''", "''|'\r\n\r\n'|'\r\n'", "''|''|''", "'\uFEFF[\n  '|' ,\n  '|'\n]\n'"})
    void workersParsePartOfEveryUsualBodyForm(String open, String between, String close) throws IOException {
        assertTrue(assertSameAsSequential(
                body(open, between, close, ParallelJsonReaderTest::row), StandardCharsets.UTF_8));
    }

    @Test
    void rowsThatSpillKeepTheirOrder() throws IOException {
        budget = new IntakeMemory(0, Duration.ZERO);
        assertTrue(assertSameAsSequential(body("[", ",", "]", ParallelJsonReaderTest::row), StandardCharsets.UTF_8));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{`tag`:`x},{`,`n`:%d}",
                "{`tag`:[{`a`:1},{`a`:2},{`a`:3},{`a`:4}],`n`:%d}",
                "{`tag`:`x} {`,`n`:%d}"
            })
    void aFalseRowBoundaryDoesNotChangeTheRows(String row) throws IOException {
        for (int padding = 0; padding < 8; padding++) {
            assertSameAsSequential(
                    body(" ".repeat(5 * padding) + "[", ",", "]", n -> row.formatted(n) + " ".repeat(20)),
                    StandardCharsets.UTF_8);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"{`value`:`ERR`}", "{`n`:1.5}", "{`fresh`:1}", "7", "{}"})
    void aRowThatDoesNotFitFallsBackToSequentialParsing(String misfit) throws IOException {
        assertFalse(assertSameAsSequential(
                body("[", ",", "]", n -> n == ROWS - 9 ? misfit : row(n)), StandardCharsets.UTF_8));
    }

    @Test
    void anEarlyRejectedRowDoesNotStopTheWorkers() throws IOException {
        assertTrue(assertSameAsSequential(
                body("[", ",", "]", n -> n == 9 ? "{`value`:`ERR`}" : row(n)), StandardCharsets.UTF_8));
    }

    @Test
    void severalArraysAndOtherEncodingsReadTheSame() throws IOException {
        assertSameAsSequential(
                body("[", ",", "]", n -> row(n) + (n % 1_000 == 0 ? "]\n[" + row(n) : "")), StandardCharsets.UTF_8);
        assertFalse(assertSameAsSequential(body("[", ",", "]", ParallelJsonReaderTest::row), StandardCharsets.UTF_16));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"[|,|''", "[|,|]]", "[|'\n'|]", "''|,|]", "''|'\n'|{`n`:"})
    void brokenJsonFailsAtTheSamePlace(String open, String between, String close) {
        byte[] bytes = body(open, between, close, ParallelJsonReaderTest::row).getBytes(StandardCharsets.UTF_8);
        assertEquals(
                assertThrows(JsonParseException.class, () -> read(new BlockingBody(bytes, false), 1))
                        .getMessage(),
                assertThrows(JsonParseException.class, () -> read(new BlockingBody(bytes, true), 2))
                        .getMessage());
    }

    private static String row(int n) {
        Random random = new Random(n * 7_919L);
        return "{`timestamp`:" + (1_767_225_600 + n)
                + (random.nextInt(9) == 0 ? "" : ",`tag`:`tag é" + random.nextInt(n + 1) + "`")
                + ",`value`:" + (random.nextInt(9) == 0 ? null : random.nextDouble())
                + (n == ROWS - 5 ? ",`rare`:true,`never`:null" : "")
                + ",`n`:" + n + "}";
    }

    private static String body(String open, String between, String close, IntFunction<String> row) {
        return IntStream.range(0, ROWS)
                .mapToObj(row)
                .collect(Collectors.joining(between, open, close))
                .replace('`', '"');
    }

    /** Returns whether the workers' rows were used, so that the request's thread did not read the whole body. */
    private boolean assertSameAsSequential(String json, Charset encoding) throws IOException {
        byte[] bytes = json.getBytes(encoding);
        BlockingBody parallel = new BlockingBody(bytes, encoding.equals(StandardCharsets.UTF_8));
        assertEquals(read(new BlockingBody(bytes, false), 1), read(parallel, 2));
        return parallel.mainStream.available() > 0;
    }

    /** Everything that a pass reports about the body. */
    private List<Object> read(BufferedBody body, int cores) throws IOException {
        try (RowReservation reservation = budget.reserveForRows(body.size());
                ParserThreads parserThreads = new ParserThreads(cores, budget);
                ParsePass pass = new ParsePass(new ParseContext(
                        target -> KNOWN, TimeOptions.in(ZoneOffset.UTC), 0, limits, home, reservation.amount()));
                RejectedRows rejected = new RejectedRows(budget, home)) {
            new JsonDecoder(parserThreads)
                    .decode(
                            new BodyInput(body, InputOptions.JSON, JsonParserConfig.defaults(limits)),
                            new TableSink(TARGET, pass, rejected));
            boolean typesStable = pass.finish();
            TableRows table = pass.table(TARGET);
            List<Object> results = new ArrayList<>(
                    List.of(typesStable, table.rowCount(), table.rejectedCount(), rejected.firstReasons()));
            results.addAll(List.of(table.schema(), table.untypedColumns(), table.hasEventTime()));
            table.rows().forEach(block -> {
                Block all = BlockOps.conform(block, KNOWN);
                for (int row = 0; row < all.rows(); row++) {
                    for (Vector column : all.vectors()) {
                        results.add(String.valueOf(column.get(row)));
                    }
                }
            });
            return results;
        }
    }

    /** A body that can block its first reader, after the first read, until a worker has finished a split. */
    private static final class BlockingBody implements BufferedBody {
        private final byte[] bytes;
        private final Thread owner = Thread.currentThread();
        private final Semaphore splitRead;
        private final InputStream mainStream;
        private boolean opened;

        BlockingBody(byte[] bytes, boolean blocks) {
            this.bytes = bytes;
            this.splitRead = new Semaphore(blocks ? 0 : 1);
            this.mainStream = new ByteArrayInputStream(bytes) {
                @Override
                public synchronized int read(byte[] target, int offset, int length) {
                    if (pos > 0) {
                        splitRead.acquireUninterruptibly();
                        splitRead.release();
                    }
                    return super.read(target, offset, length);
                }
            };
        }

        @Override
        public InputStream open() {
            if (!opened) {
                opened = true;
                return mainStream;
            }
            return new ByteArrayInputStream(bytes) {
                @Override
                public void close() {
                    splitRead.release(Thread.currentThread().equals(owner) ? 0 : 1);
                }
            };
        }

        @Override
        public long size() {
            return bytes.length;
        }

        @Override
        public BufferedBody share() {
            return this;
        }

        @Override
        public void close() {
            // Nothing to release.
        }
    }
}
