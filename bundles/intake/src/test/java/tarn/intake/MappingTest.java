package tarn.intake;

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
import tarn.api.load.Delivery;
import tarn.api.load.Mapping;
import tarn.api.load.Outcome;
import tarn.api.node.WorkDirectory;

class MappingTest {
    private final Rig rig;

    MappingTest(@TempDir Path root) {
        rig = new Rig(root);
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void eachReadingGoesToTheTableThatItOrItsMessageNames() throws IOException {
        Mapping mapping = new Mapping(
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
                rig.rows("n_mem"));
        assertEquals("[{timestamp=2026-03-01T10:00:00Z, fields_idle=90}]", rig.rows("s_cpu"));
    }

    @Test
    void aBadReadingIsKeptInItsMessageWithoutTheOthers() throws IOException {
        Mapping mapping =
                new Mapping("m", "plant", "t", "", "[r]", List.of(rule("v", ColumnType.FLOAT, "[v]")), List.of());
        Outcome outcome = post(mapping, "{`id`:1.0,`r`:[{`v`:1},{`v`:`abc`},{},{`v`:`2.5`}]}");
        assertEquals("[{v=1.0}, {v=2.5}]", rig.rows("t"));
        assertEquals("{`id`:1.0,`r`:[{`v`:`abc`}]}\n{`id`:1.0,`r`:[{}]}\n", rig.errors(".json"));
        assertTrue(outcome.errors().get(1).startsWith("row 1, reading 3: column 'v': the message has no [v]"));
    }

    @Test
    void valuesTakeTheirDeclaredTypesOrTheirFallbacks() throws IOException {
        Mapping mapping = mapping(
                rule("n", ColumnType.INT, "[list][1][n]"),
                rule("ok", ColumnType.BOOL, "[ok]"),
                rule("code", ColumnType.TEXT, "[code]"),
                rule("unit", "[unit]", new Mapping.Constant("bar"), new Mapping.AsSent()),
                rule("raw", "[code]", new Mapping.Constant(null), new Mapping.AsJson()));
        Outcome outcome = post(mapping, """
                {`list`:[0,{`n`:2.0}],`ok`:1,`code`:1.50}
                {`list`:[0,{`n`:`3`}],`ok`:`False`,`code`:`007`,`unit`:`psi`}
                {`list`:[0,{`n`:2.5}],`ok`:true,`code`:1}""");
        assertEquals(
                "[{n=2, ok=true, code=1.50, unit=bar, raw=1.50}, {n=3, ok=false, code=007, unit=psi, raw=\"007\"}]",
                rig.rows("t"));
        assertEquals(List.of("row 3: column 'n': '2.5' is not a whole number"), outcome.errors());
    }

    @Test
    void aColumnFollowsTheFirstRuleForItsTable() throws IOException {
        Mapping.Rule special = new Mapping.Rule(
                "v", ColumnType.TEXT, "[state]", true, new Mapping.Required(), new Mapping.AsSent(), "", "door");
        Mapping mapping = new Mapping(
                "m", "plant", "[kind]", "", "[r]", List.of(special, rule("v", ColumnType.FLOAT, "[v]")), List.of("*"));
        post(mapping, "{`state`:`open`,`r`:[{`kind`:`door`,`v`:0},{`kind`:`tank`,`v`:1}]}");
        assertEquals("[{v=open, kind=door}][{v=1.0, kind=tank}]", rig.rows("door") + rig.rows("tank"));
    }

    @Test
    void aDeclaredColumnExistsBeforeAnyMessageFillsIt() throws IOException {
        post(
                mapping(
                        rule("v", ColumnType.INT, "[v]"),
                        rule("note", "[note]", new Mapping.Constant(null), new Mapping.AsSent())),
                "{`v`:1}");
        assertEquals(ColumnType.TEXT, rig.type("note"));
    }

    @Test
    void aReadingGivesARowForEachSetOfRules() throws IOException {
        Mapping.Rule second = new Mapping.Rule(
                "v", ColumnType.INT, "[b]", false, new Mapping.Required(), new Mapping.AsSent(), "", "", 1);
        Outcome outcome = post(mapping(rule("v", ColumnType.INT, "[a]"), second), "{`a`:1,`b`:2}{`a`:3}");
        assertEquals("[{v=1}, {v=2}, {v=3}]", rig.rows("t"));
        assertTrue(outcome.errors().get(0).startsWith("row 2, params list 2: column 'v'"));
    }

    @Test
    void aMessageWithoutASourceTakesTheDefault() throws IOException {
        post(new Mapping("m", "plant", "t", "[dev]", "", List.of(), List.of("*"), "gate"), "{`dev`:`a`}{`v`:1}");
        assertEquals(
                List.of("a", "gate"),
                rig.loader.batches.stream()
                        .map(batch -> batch.delivery().source())
                        .toList());
    }

    @Test
    void aMessageMayHoldMoreReadingsThanFitInMemory() throws IOException {
        rig.restart("limit.value", "1000", "intake.memory", "1");
        int count = 30_000;
        String readings = IntStream.range(0, count)
                .mapToObj(n -> n == count - 2 ? "{`v`:`bad`}" : "{`v`:" + n + ",`r`:[1,2]}")
                .collect(Collectors.joining(","));
        String message = "{`in`:{`r`:[" + readings + "],`z`:[{}]},`to`:`%s`}";
        Mapping mapping =
                new Mapping("m", "plant", "[to]", "", "[in][r]", List.of(rule("v", ColumnType.INT, "[v]")), List.of());
        post(mapping, "[" + message.formatted("a") + ",{`to`:`c`,`v`:1}," + message.formatted("b") + "]");
        List<Long> expected =
                LongStream.range(0, count).filter(n -> n != count - 2).boxed().toList();
        for (String table : List.of("a", "b")) {
            assertEquals(
                    expected,
                    rig.loader.rows(table).stream().map(row -> row.get("v")).toList());
        }
        assertEquals("[{v=1}]", rig.rows("c"));
        assertTrue(rig.errors(".json").startsWith("{`in`:{`r`:[{`v`:`bad`}],`z`:[{}]},`to`:`a`}\n"));
    }

    @Test
    void blobsAreStoredByHash() throws IOException {
        Mapping mapping =
                mapping(rule("photo", "[photo]", new Mapping.Required(), new Mapping.AsBlob(true, true, "png")));
        assertEquals(
                1,
                post(mapping, "{`photo`:`aGVsbG8=`}{`photo`:`aGVs\\nbG8=`}{`photo`:`%`}")
                        .rejected());
        Path blob = rig.home.directory(WorkDirectory.BLOBS).resolve("5d41402abc4b2a76b9719d911017c592.png");
        assertEquals(List.of(blob), rig.files(WorkDirectory.BLOBS, ""));
        assertEquals("hello", Files.readString(blob));
        assertEquals(
                Map.of("photo", blob.getFileName().toString()),
                rig.loader.rows("t").get(1));
    }

    @Test
    void aFileMappedByPolicyLoadsOnceForEachSourceUnlessItsTimeIsTheClock() {
        rig.policies.put(
                "p",
                new Mapping(
                        "p",
                        "other",
                        "other",
                        "[dev]",
                        "",
                        List.of(rule("at", ColumnType.TIMESTAMP, "[at]")),
                        List.of()));
        rig.policies.put(
                "now",
                mapping(new Mapping.Rule(
                        "at", ColumnType.TIMESTAMP, "", false, new Mapping.Now(), new Mapping.AsSent(), "", "")));
        byte[] body = Rig.bytes("{`dev`:`a`,`at`:1772359200}{`dev`:`b.1`,`at`:1772359200}");
        Delivery byPolicy = new Delivery("plant", "t", false, "0", "p", ZoneOffset.UTC, null);
        Delivery stamped = new Delivery("", "", false, "0", "now", ZoneOffset.UTC, null);
        assertFalse(rig.put(byPolicy, body).duplicate());
        assertTrue(rig.put(byPolicy, body).duplicate());
        assertEquals(
                List.of("a", "b_1"),
                rig.loader.batches.stream()
                        .map(batch -> batch.delivery().source())
                        .toList());
        assertFalse(rig.put(stamped, body).duplicate() || rig.put(stamped, body).duplicate());
        assertEquals(6, rig.loader.rows("t").size());
    }

    @Test
    void messagesShareACommitAndARepeatStoresNothingTwice() throws IOException {
        Mapping mapping =
                new Mapping("m", "plant", "[t]", "", "", List.of(rule("v", ColumnType.INT, "[v]")), List.of());
        List<byte[]> messages = Stream.of(
                        "{`t`:`a`,`v`:1}", "{`t`:", "{`t`:`b`,`v`:2}", "{`v`:3}", "", "{`t`:`a`,`v`:4}")
                .map(Rig::bytes)
                .toList();
        Set<String> stored = new HashSet<>();
        rig.loader.before = batch -> {
            if (batch.delivery().table().equals("b")) {
                throw new TarnException(ErrorCode.BUSY, "stalled");
            }
        };
        assertThrows(TarnException.class, () -> rig.intake.mapAll(Rig.to("", true), mapping, messages, stored));
        rig.loader.before = batch -> {};
        List<String> reasons = rig.intake.mapAll(Rig.to("", true), mapping, messages, stored);
        assertEquals(
                List.of(true, false, true, false, false, true),
                reasons.stream().map(String::isEmpty).toList());
        assertEquals("[{v=1}, {v=4}][{v=2}]", rig.rows("a") + rig.rows("b"));
        assertEquals(2, rig.loader.batches.size());
        assertEquals("{`t`:\n\n{`v`:3}\n", rig.errors(".txt") + rig.errors(".json"));
    }

    private Outcome post(Mapping mapping, String json) throws IOException {
        return rig.intake.map(
                new Delivery("", "", true, "0", "0", ZoneOffset.UTC, null),
                mapping,
                new ByteArrayInputStream(Rig.bytes(json)));
    }

    private static Mapping mapping(Mapping.Rule... rules) {
        return new Mapping("m", "plant", "t", "", "", List.of(rules), List.of());
    }

    private static Mapping.Rule rule(String column, ColumnType type, String bring) {
        return new Mapping.Rule(column, type, bring, false, new Mapping.Required(), new Mapping.AsSent(), "", "");
    }

    private static Mapping.Rule rule(String column, String bring, Mapping.Fallback fallback, Mapping.Form form) {
        return new Mapping.Rule(column, ColumnType.TEXT, bring, false, fallback, form, "", "");
    }
}
