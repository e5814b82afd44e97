package tarn.intake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.decode.InputOptions;
import tarn.api.decode.RowDecoder;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.BufferedBody;
import tarn.api.load.ForwardedBatch;
import tarn.api.load.IngestRequest;
import tarn.api.load.LoadPreview;
import tarn.api.load.LoadPreview.TablePreview;
import tarn.api.load.LoadResult;
import tarn.api.load.RowMapping;
import tarn.api.node.WorkDirectory;
import tarn.kit.load.InputOptionsCodec;

/** What a decoder from the whiteboard gets without doing anything for it. */
class DecoderPipelineTest {
    private static final String TWO_TABLES = "timestamp v\na 1767225600 1\nb 1767225601 2\na 1767225602 3\n";

    private final IntakeFixture fixture;
    private final IntakeFixture other;

    DecoderPipelineTest(@TempDir Path root, @TempDir Path otherRoot) {
        fixture = new IntakeFixture(root);
        other = new IntakeFixture(otherRoot);
        fixture.switchboard.add(RowDecoder.class, new WordsDecoder());
        other.switchboard.add(RowDecoder.class, new WordsDecoder());
    }

    @AfterEach
    void stop() {
        fixture.close();
        other.close();
    }

    @Test
    void byteOrderMarksBetweenJoinedFilesAndTrailingNulsAreIgnored() {
        put("\uFEFFs\n- x\uFEFF\n\uFEFF- y" + "\0".repeat(200_000));
        assertEquals("[{s=x\uFEFF}, {s=y}]", fixture.rows("t"));
    }

    @Test
    void otherEncodingsAreReadOnlyWhenNamed() {
        byte[] latin1 = "unit\n- °C\n".getBytes(ISO_8859_1);
        assertRefused(WordsDecoder.INPUT, latin1, ErrorCode.BAD_DATA, "'encoding'");
        assertRefused(WordsDecoder.INPUT.with("encoding", "latin0815"), latin1, ErrorCode.BAD_OPTION, "unknown");
        assertRefused(WordsDecoder.INPUT.with("encoding", "ascii"), latin1, ErrorCode.BAD_DATA, "US-ASCII");
        fixture.put(request(WordsDecoder.INPUT.with("encoding", "latin1")), latin1);
        assertEquals("[{unit=°C}]", fixture.rows("t"));
    }

    @Test
    void anUnknownFormatOrAnotherFormatsOptionIsRefused() {
        assertRefused(new InputOptions("xml", Map.of()), new byte[1], ErrorCode.NOT_AVAILABLE, "json or words");
        assertRefused(InputOptions.JSON.with("gap", ";"), new byte[1], ErrorCode.BAD_OPTION, "does not apply to json");
        assertRefused(WordsDecoder.INPUT.with("gap", ";".repeat(80)), new byte[1], ErrorCode.BAD_OPTION, "too long");
    }

    @Test
    void badRowsKeepTheirFormatAndLoadTheSameOnceMended() throws Exception {
        InputOptions input = WordsDecoder.INPUT.with("encoding", "utf-16").with("timezone", "Asia/Tokyo");
        String body = "timestamp;unit\n-;2026-03-01T09:00:00;K\n-;never;°C\n-;2026-03-01T11:00:00\n";
        LoadResult result = fixture.put(request(input), body.getBytes(StandardCharsets.UTF_16));
        assertEquals(List.of(1L, 2L), List.of(result.rows(), result.rejected()));
        assertEquals("line 4: it has the wrong number of words", result.errors().get(1));

        Path saved = fixture.files(WorkDirectory.ERROR, ".words").get(0);
        String rows = Files.readString(saved);
        assertEquals("timestamp;unit\n-;never;°C\n-;2026-03-01T11:00:00\n", rows);
        Map<String, String> options =
                InputOptionsCodec.fromFileName(saved.getFileName().toString(), Set.of("gap", "timezone", "encoding"));
        assertEquals(Map.of("gap", ";", "timezone", "Asia/Tokyo"), options);
        fixture.put(
                request(WordsDecoder.INPUT.withAll(options)),
                rows.replace("never", "2026-03-01T10:00:00").getBytes(UTF_8));
        assertEquals(
                Map.of("timestamp", "2026-03-01T01:00:00Z", "unit", "°C"),
                fixture.loader.rows("t").get(1));
    }

    @Test
    void streamedBadRowsShareAFileOnlyUnderTheSameHeader() throws IOException {
        IngestRequest streaming = IntakeFixture.requestFor("t", true).withInput(WordsDecoder.INPUT);
        for (String body : List.of("a\n- 1\nx\n", "b\n- 1\ny\n", "a\n- 1\nz\n")) {
            fixture.put(streaming, body.getBytes(UTF_8));
        }
        String saved = fixture.errorFileContents(".words");
        // A new hour would start another file.
        assertEquals(Set.of("a", "b", "x", "y", "z"), Set.copyOf(saved.lines().toList()));
        assertTrue(saved.contains("a\nx\n") && saved.contains("b\ny\n") && !saved.contains("y\nz"), saved);
    }

    @Test
    void eachTableOfABodyIsArchivedWithItsOwnLines() {
        List<String> archived = new ArrayList<>();
        fixture.loader.afterCommit = batch -> archived.add(batch.extension() + ": " + text(batch.body()));
        LoadResult result = put(TWO_TABLES + "a never 4\n../c 1767225603 5\n");
        assertEquals(List.of(3L, 2L), List.of(result.rows(), result.rejected()));
        assertEquals(
                List.of("words: timestamp v\na 1767225600 1\na 1767225602 3\n", "words: timestamp v\nb 1767225601 2\n"),
                archived);
        assertTrue(put(TWO_TABLES + "a never 4\n../c 1767225603 5\n").duplicate());
    }

    @Test
    void sharesThatSpillToDiskAreWhole() {
        fixture.restart("intake.memory", "400000");
        StringBuilder body = new StringBuilder("v\n");
        IntStream.range(0, 30_000).forEach(n -> body.append("t" + n % 3 + " " + n + "\n"));
        List<Long> sums = new ArrayList<>();
        fixture.loader.afterCommit = batch -> sums.add(text(batch.body())
                .lines()
                .skip(1)
                .mapToLong(line -> Long.parseLong(line.substring(3)))
                .sum());
        put(body.toString());
        assertEquals(List.of(149_985_000L, 149_995_000L, 150_005_000L), sums);
        assertEquals(List.of(), fixture.files(WorkDirectory.TEMPORARY, ""));
    }

    @Test
    void rowsThatTookTheTimeOfArrivalAreArchivedFromTheStore() {
        put("timestamp v\n- now 1\n");
        assertNull(fixture.loader.batches.get(0).body());
        assertEquals(InputOptions.JSON, fixture.loader.batches.get(0).request().input());
    }

    @Test
    void aTableThatFailsForGoodCostsOnlyItsOwnRows() throws IOException {
        failTable("a", ErrorCode.UNKNOWN_TABLE);
        LoadResult result = put(TWO_TABLES);
        assertEquals(List.of(1L, 2L), List.of(result.rows(), result.rejected()));
        assertEquals(List.of("line 2: no a", "line 4: no a"), result.errors());
        assertEquals(1, fixture.loader.rows("b").size());
        assertEquals("timestamp v\na 1767225600 1\na 1767225602 3\n", fixture.errorFileContents(".words"));
        assertRefused(WordsDecoder.INPUT, "v\na 1\n".getBytes(UTF_8), ErrorCode.UNKNOWN_TABLE, "no a");
    }

    @Test
    void aTableWithTooManyColumnsCostsOnlyItsOwnRows() {
        fixture.restart("limit.columns", "2");
        put("x y\na 1 1\n");
        LoadResult result = put("z\na 1\nb 2\n");
        assertEquals(1, result.rejected());
        assertTrue(
                result.errors().get(0).contains("more than 2 columns"),
                result.errors().toString());
        assertEquals("[{z=2}]", fixture.rows("b"));
    }

    @ParameterizedTest
    @CsvSource({"1767225600, ''", "now, key-1"})
    void aRetryAfterAPassingFailureStoresEachTableOnce(String time, String key) {
        IngestRequest request = request(WordsDecoder.INPUT).withIdempotencyKey(key);
        byte[] body = ("timestamp v\na now 1\nb " + time + " 2\n").getBytes(UTF_8);
        failTable("b", ErrorCode.BUSY);
        assertTrue(assertThrows(TarnException.class, () -> fixture.put(request, body))
                .getMessage()
                .contains("plant.a were stored"));
        failTable("", ErrorCode.BUSY);
        assertFalse(fixture.put(request, body).duplicate());
        assertTrue(fixture.put(request, body).duplicate());
        assertEquals(2, fixture.loader.batches.size());
    }

    @Test
    void withoutAcceptPartialOneBadRowStoresNothing() {
        InputOptions whole = WordsDecoder.INPUT.with(InputOptions.ACCEPT_PARTIAL, "false");
        assertRefused(whole, (TWO_TABLES + "a never 4\n").getBytes(UTF_8), ErrorCode.BAD_DATA, "line 5");
        assertEquals(List.of(), fixture.loader.batches);
    }

    @Test
    void aRowPastTheLimitNamesItsLine() {
        fixture.restart("limit.value", "50");
        assertRefused(
                WordsDecoder.INPUT, ("v\n- 1\n- " + "x".repeat(60)).getBytes(UTF_8), ErrorCode.TOO_LARGE, "line 3");
    }

    @Test
    void aDryRunStoresNothingAndSetsNothingAside() throws IOException {
        put("v\nb 1\n");
        LoadPreview preview = fixture.intake.preview(
                request(WordsDecoder.INPUT),
                new ByteArrayInputStream("time v\na 1767225600 1\nb 1767225600 off\nx\n".getBytes(UTF_8)));
        assertEquals(List.of(2L, 1L), List.of(preview.rows(), preview.rejected()));
        List<Column> columns = List.of(new Column("time", ColumnType.TIMESTAMP), new Column("v", ColumnType.INT));
        assertEquals(
                new TablePreview("plant", "a", true, "time", columns, 1, 0, Map.of()),
                preview.tables().get(0));
        TablePreview known = preview.tables().get(1);
        assertEquals(
                List.of(false, "insert_timestamp", Map.of("v_text", 1L)),
                List.of(known.isNew(), known.timeColumn(), known.keptAsText()));
        assertEquals(1, fixture.loader.batches.size());
        assertEquals(List.of(), fixture.files(WorkDirectory.ERROR, ""));
    }

    @Test
    void theResultCountsTheValuesThatWentToCompanions() {
        put("v\n- 1\nb 1\n");
        assertEquals(Map.of("v_text", 2L), put("v\n- off\n- on\n- 2\n").keptAsText());
        assertEquals(Map.of("b.v_text", 1L), put("v\n- 3\nb off\n").keptAsText());
    }

    @Test
    void aPublisherGetsTextWhereThereIsAnyAndTheOperatorStoresTheSameRows() throws IOException {
        RecordingForwarder publisher = new RecordingForwarder();
        fixture.publishThrough(publisher);
        fixture.put("[{`timestamp`:1767225600}, {`timestamp`:`bad`}]");
        put("timestamp v\na 1767225600 1\nb now 2\n");
        assertEquals("[{`timestamp`:1767225600}, {`timestamp`:`bad`}]", publisher.text(0));
        assertEquals("timestamp v\na 1767225600 1\n", publisher.text(1));
        assertEquals(InputOptions.BLOCKS, publisher.batches.get(2).request().input());
        assertEquals(List.of(), fixture.loader.batches);

        Instant sent = Instant.now();
        publisher.deliverTo(other);
        assertEquals("[{timestamp=2026-01-01T00:00:00Z, v=1}]", other.rows("a"));
        assertFalse(Instant.parse((String) other.loader.rows("b").get(0).get("timestamp"))
                .isAfter(sent));
        assertEquals("{`timestamp`:`bad`}\n", other.errorFileContents(".json"));
    }

    @Test
    void mappedRowsCrossAPublisherWithTheirTypes() throws IOException {
        String messages = "{`timestamp`:1767225600,`v`:1.0,`n`:9007199254740993,`ok`:true,`s`:`007`,`no`:null}"
                + "{`v`:2.5,`s`:`" + "x".repeat(70_000) + "`} {`v`:nan}";
        postMapped(fixture, messages);
        RecordingForwarder publisher = new RecordingForwarder();
        fixture.publishThrough(publisher);
        postMapped(fixture, messages);
        publisher.deliverTo(other);
        assertEquals(fixture.loader.rows("t"), other.loader.rows("t"));
        assertEquals(fixture.loader.schema("plant", "t"), other.loader.schema("plant", "t"));
        assertEquals(Set.of("no"), other.loader.batches.get(0).untypedKeys());
    }

    @Test
    void joinedBlocksThatNoOperatorTakesAreSetAsideAsJsonLines() throws IOException {
        RecordingForwarder publisher = new RecordingForwarder();
        fixture.publishThrough(publisher);
        postMapped(fixture, "{`v`:1}{`v`:2}{`v`:`off`}");
        postMapped(fixture, "{`timestamp`:1767225600}");
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        for (ForwardedBatch batch : publisher.batches) {
            batch.body().open().transferTo(joined);
            joined.write('\n');
        }
        fixture.intake.saveRejected(
                publisher.batches.get(0).request(),
                new ByteArrayInputStream(joined.toByteArray()),
                new TarnException(ErrorCode.BAD_DATA, "no"));
        assertEquals(
                "{`v`:1}\n{`v`:2}\n{`v`:`off`}\n{`timestamp`:`2026-01-01T00:00:00.000000Z`}\n",
                fixture.errorFileContents(".json"));
    }

    static LoadResult postMapped(IntakeFixture node, String json) throws IOException {
        RowMapping all = new RowMapping("all", "", "", "", "", List.of(), List.of("*"));
        return node.intake.ingestMapped(
                IntakeFixture.requestFor("t", true), all, "", new ByteArrayInputStream(IntakeFixture.bytes(json)));
    }

    private void failTable(String table, ErrorCode code) {
        fixture.loader.beforeCommit = batch -> {
            if (batch.request().table().equals(table)) {
                throw new TarnException(code, "no " + table);
            }
        };
    }

    private LoadResult put(String words) {
        return fixture.put(request(WordsDecoder.INPUT), words.getBytes(UTF_8));
    }

    private void assertRefused(InputOptions input, byte[] body, ErrorCode code, String phrase) {
        TarnException refusal = assertThrows(TarnException.class, () -> fixture.put(request(input), body));
        assertEquals(code, refusal.code(), refusal.getMessage());
        assertTrue(refusal.getMessage().contains(phrase), refusal.getMessage());
    }

    private static IngestRequest request(InputOptions input) {
        return IntakeFixture.requestFor(input.format().equals("json") ? "j" : "t", false)
                .withInput(input);
    }

    private static String text(BufferedBody body) {
        try (InputStream in = body.open()) {
            byte[] bytes = in.readAllBytes();
            assertEquals(body.size(), bytes.length);
            return new String(bytes, UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
