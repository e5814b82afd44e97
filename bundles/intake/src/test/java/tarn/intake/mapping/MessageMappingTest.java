package tarn.intake.mapping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.IngestRequest;
import tarn.api.load.LoadResult;
import tarn.api.load.RowMapping;
import tarn.api.load.RowMapping.ColumnRule;
import tarn.api.message.MessageReceiver.BrokerMessage;
import tarn.api.node.WorkDirectory;
import tarn.intake.IntakeFixture;

class MessageMappingTest {
    private final IntakeFixture fixture;

    MessageMappingTest(@TempDir Path root) {
        fixture = new IntakeFixture(root);
    }

    @AfterEach
    void stop() {
        fixture.close();
    }

    @Test
    void eachReadingGoesToTheTableThatItOrItsMessageNames() throws IOException {
        RowMapping mapping = new RowMapping(
                "agents",
                "[db]",
                "[site] _ [name]",
                "",
                "[metrics]",
                List.of(rule("timestamp", ColumnType.TIMESTAMP, "[timestamp]")),
                List.of("fields", "tags"));
        post(mapping, """
                {`db`:`plant`,`site`:`N`,`metrics`:[
                  {`name`:`mem`,`fields`:{`used`:58.25},`tags`:{`host`:`h1`},`timestamp`:1772359200},
                  {`name`:`cpu`,`site`:`S`,`fields`:{`idle`:90},`timestamp`:1772359200000},
                  {`name`:`mem`,`fields`:{`free`:{`low`:1}},`timestamp`:1772359200}]}""");
        assertEquals(
                "[{timestamp=2026-03-01T10:00:00Z, fields_used=58.25, tags_host=h1},"
                        + " {timestamp=2026-03-01T10:00:00Z, fields_free_low=1}]",
                fixture.rows("n_mem"));
        assertEquals("[{timestamp=2026-03-01T10:00:00Z, fields_idle=90}]", fixture.rows("s_cpu"));
    }

    @Test
    void aBadReadingIsKeptInItsMessageWithoutTheOthers() throws IOException {
        RowMapping mapping =
                new RowMapping("m", "plant", "t", "", "[r]", List.of(rule("v", ColumnType.FLOAT, "[v]")), List.of());
        LoadResult result = post(mapping, "{`id`:1.0,`r`:[{`v`:1},{`w`:`abc`},{},{`v`:`2.5`}]}");
        assertEquals("[{v=1.0}, {v=2.5}]", fixture.rows("t"));
        assertEquals("{`id`:1.0,`r`:[{`w`:`abc`}]}\n{`id`:1.0,`r`:[{}]}\n", fixture.errorFileContents(".json"));
        assertTrue(result.errors().get(1).startsWith("row 1, reading 3: column 'v': the message has no [v]"));
    }

    @Test
    void valuesTakeTheirDeclaredTypesOrTheirFallbacks() throws IOException {
        RowMapping mapping = mapping(
                rule("n", ColumnType.INT, "[list][1][n]"),
                rule("ok", ColumnType.BOOL, "[ok]"),
                rule("code", ColumnType.TEXT, "[code]"),
                rule("unit", "[unit]", new RowMapping.Constant("bar"), new RowMapping.AsSent()),
                rule("raw", "[code]", new RowMapping.Constant(null), new RowMapping.AsJson()));
        LoadResult result = post(mapping, """
                {`list`:[0,{`n`:2.0}],`ok`:1,`code`:1.50}
                {`list`:[0,{`n`:`3`}],`ok`:`False`,`code`:`007`,`unit`:`psi`}
                {`list`:[0],`ok`:true,`code`:1}""");
        assertEquals(
                "[{n=2, ok=true, code=1.50, unit=bar, raw=1.50}, {n=3, ok=false, code=007, unit=psi, raw=\"007\"}]",
                fixture.rows("t"));
        assertEquals(1, result.rejected());
    }

    @Test
    void aValueOfAnotherTypeThanDeclaredSparesItsRow() throws IOException {
        RowMapping mapping = mapping(rule("n", ColumnType.INT, "[n]"), rule("ok", ColumnType.BOOL, "[ok]"));
        LoadResult result = post(mapping, "{`n`:`N/A`,`ok`:`ON`}{`n`:2.5,`ok`:`maybe`}");
        assertEquals(
                List.of(Map.of("n_text", "N/A", "ok", true), Map.of("n", 2.5, "ok_text", "maybe")),
                fixture.loader.rows("t"));
        assertEquals(Map.of("n_text", 1L, "ok_text", 1L), result.keptAsText());
    }

    @Test
    void aColumnFollowsTheFirstRuleForItsTable() throws IOException {
        ColumnRule special = new ColumnRule(
                "v", ColumnType.TEXT, "[state]", true, new RowMapping.Required(), new RowMapping.AsSent(), "", "door");
        RowMapping mapping = new RowMapping(
                "m", "plant", "[kind]", "", "[r]", List.of(special, rule("v", ColumnType.FLOAT, "[v]")), List.of("*"));
        post(mapping, "{`state`:`open`,`r`:[{`kind`:`door`,`v`:0},{`kind`:`tank`,`v`:1}]}");
        assertEquals("[{v=open, kind=door}][{v=1.0, kind=tank}]", fixture.rows("door") + fixture.rows("tank"));
    }

    @Test
    void aDeclaredColumnExistsBeforeAnyMessageFillsIt() throws IOException {
        post(
                mapping(
                        rule("v", ColumnType.INT, "[v]"),
                        rule("note", "[note]", new RowMapping.Constant(null), new RowMapping.AsSent())),
                "{`v`:1}");
        assertEquals(ColumnType.TEXT, fixture.columnType("note"));
    }

    @Test
    void aReadingGivesARowForEachSetOfRules() throws IOException {
        ColumnRule second = new ColumnRule(
                "v", ColumnType.INT, "[b]", false, new RowMapping.Required(), new RowMapping.AsSent(), "", "", 1);
        LoadResult result = post(mapping(rule("v", ColumnType.INT, "[a]"), second), "{`a`:1,`b`:2}{`a`:3}");
        assertEquals("[{v=1}, {v=2}, {v=3}]", fixture.rows("t"));
        assertTrue(result.errors().get(0).startsWith("row 2, params list 2: column 'v'"));
    }

    @Test
    void aMessageWithoutASourceTakesTheDefault() throws IOException {
        post(
                new RowMapping("m", "plant", "t", "[dev]", "", List.of(), List.of("*"), "gate", Map.of(), false),
                "{`dev`:`a`}{`v`:1}");
        assertEquals(
                List.of("a", "gate"),
                fixture.loader.batches.stream()
                        .map(batch -> batch.request().source())
                        .toList());
    }

    @Test
    void aMessageMayHoldMoreReadingsThanFitInMemory() throws IOException {
        fixture.restart("limit.value", "1000", "intake.memory", "1");
        int count = 30_000;
        String readings = IntStream.range(0, count)
                .mapToObj(n -> n == count - 2 ? "{`w`:`bad`}" : "{`v`:" + n + ",`r`:[1,2]}")
                .collect(Collectors.joining(","));
        String message = "{`in`:{`r`:[" + readings + "],`z`:[{}]},`to`:`%s`}";
        RowMapping mapping = new RowMapping(
                "m", "plant", "[to]", "", "[in][r]", List.of(rule("v", ColumnType.INT, "[v]")), List.of());
        post(mapping, "[" + message.formatted("a") + ",{`to`:`c`,`v`:1}," + message.formatted("b") + "]");
        List<Long> expected =
                LongStream.range(0, count).filter(n -> n != count - 2).boxed().toList();
        for (String table : List.of("a", "b")) {
            assertEquals(
                    expected,
                    fixture.loader.rows(table).stream().map(row -> row.get("v")).toList());
        }
        assertEquals("[{v=1}]", fixture.rows("c"));
        assertTrue(fixture.errorFileContents(".json").startsWith("{`in`:{`r`:[{`w`:`bad`}],`z`:[{}]},`to`:`a`}\n"));
    }

    @Test
    void blobsAreStoredByHash() throws IOException {
        RowMapping mapping =
                mapping(rule("photo", "[photo]", new RowMapping.Required(), new RowMapping.AsBlob(true, true, "png")));
        post(mapping, "{`photo`:`aGVsbG8=`}{`photo`:`aGVs\\nbG8=`}{`photo`:`%`}");
        assertEquals(Map.of("photo_text", "%"), fixture.loader.rows("t").get(2));
        Path blob = fixture.home.directory(WorkDirectory.BLOBS).resolve("5d41402abc4b2a76b9719d911017c592.png");
        assertEquals(List.of(blob), fixture.files(WorkDirectory.BLOBS, ""));
        assertEquals("hello", Files.readString(blob));
        assertEquals(
                Map.of("photo", blob.getFileName().toString()),
                fixture.loader.rows("t").get(1));
    }

    @Test
    void aDryRunStoresNoBlob() throws IOException {
        fixture.policies.put(
                "p",
                mapping(rule("photo", "[photo]", new RowMapping.Required(), new RowMapping.AsBlob(false, true, ""))));
        fixture.intake.preview(
                new IngestRequest("", "", false, "0", "p", ZoneOffset.UTC, null),
                new ByteArrayInputStream(IntakeFixture.bytes("{`photo`:`x`}")));
        assertEquals(List.of(), fixture.files(WorkDirectory.BLOBS, ""));
    }

    @Test
    void aFileMappedByPolicyLoadsOnceForEachSourceUnlessItsTimeIsTheClock() {
        fixture.policies.put(
                "p",
                new RowMapping(
                        "p",
                        "other",
                        "other",
                        "[dev]",
                        "",
                        List.of(rule("timestamp", ColumnType.TIMESTAMP, "[at]")),
                        List.of()));
        fixture.policies.put(
                "now",
                mapping(new ColumnRule(
                        "time",
                        ColumnType.TIMESTAMP,
                        "",
                        false,
                        new RowMapping.Now(),
                        new RowMapping.AsSent(),
                        "",
                        "")));
        byte[] body = IntakeFixture.bytes("{`dev`:`a`,`at`:1772359200}{`dev`:`b.1`,`at`:1772359200}");
        IngestRequest byPolicy = new IngestRequest("plant", "t", false, "0", "p", ZoneOffset.UTC, null);
        IngestRequest stamped = new IngestRequest("", "", false, "0", "now", ZoneOffset.UTC, null);
        assertFalse(fixture.put(byPolicy, body).duplicate());
        assertTrue(fixture.put(byPolicy, body).duplicate());
        assertEquals(
                List.of("a", "b_1"),
                fixture.loader.batches.stream()
                        .map(batch -> batch.request().source())
                        .toList());
        assertFalse(fixture.put(stamped, body).duplicate()
                || fixture.put(stamped, body).duplicate());
        assertEquals(6, fixture.loader.rows("t").size());
    }

    @Test
    void messagesShareACommitAndARepeatStoresNothingTwice() throws IOException {
        RowMapping mapping =
                new RowMapping("m", "plant", "[t]", "", "", List.of(rule("v", ColumnType.INT, "[v]")), List.of());
        List<BrokerMessage> messages = Stream.of(
                        "{`t`:`a`,`v`:1}", "{`t`:", "{`t`:`b`,`v`:2}", "{`v`:3}", "", "{`t`:`a`,`v`:4}")
                .map(json -> new BrokerMessage("m", IntakeFixture.bytes(json)))
                .toList();
        Set<String> stored = new HashSet<>();
        fixture.loader.beforeCommit = batch -> {
            if (batch.request().table().equals("b")) {
                throw new TarnException(ErrorCode.BUSY, "stalled");
            }
        };
        assertThrows(
                TarnException.class,
                () -> fixture.intake.ingestMessages(IntakeFixture.requestFor("", true), mapping, messages, stored));
        fixture.loader.beforeCommit = batch -> {};
        List<String> reasons =
                fixture.intake.ingestMessages(IntakeFixture.requestFor("", true), mapping, messages, stored);
        assertEquals(
                List.of(true, false, true, false, false, true),
                reasons.stream().map(String::isEmpty).toList());
        assertEquals("[{v=1}, {v=4}][{v=2}]", fixture.rows("a") + fixture.rows("b"));
        assertEquals(2, fixture.loader.batches.size());
        assertEquals("{`t`:\n\n{`v`:3}\n", fixture.errorFileContents(".txt") + fixture.errorFileContents(".json"));
    }

    private LoadResult post(RowMapping mapping, String json) throws IOException {
        return fixture.intake.ingestMapped(
                new IngestRequest("", "", true, "0", "0", ZoneOffset.UTC, null),
                mapping,
                "m",
                new ByteArrayInputStream(IntakeFixture.bytes(json)));
    }

    private static RowMapping mapping(ColumnRule... rules) {
        return new RowMapping("m", "plant", "t", "", "", List.of(rules), List.of());
    }

    private static ColumnRule rule(String column, ColumnType type, String bring) {
        return new ColumnRule(column, type, bring, false, new RowMapping.Required(), new RowMapping.AsSent(), "", "");
    }

    private static ColumnRule rule(
            String column, String bring, RowMapping.MissingValue missingValue, RowMapping.ValueForm form) {
        return new ColumnRule(column, ColumnType.TEXT, bring, false, missingValue, form, "", "");
    }
}
