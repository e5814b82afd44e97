package tarn.msgclient;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Policy;
import tarn.api.load.RowMapping;
import tarn.api.load.RowMapping.ColumnRule;
import tarn.kit.json.Json;

/** JSON is written with ` for ". */
class MappingPolicyParserTest {
    @Test
    void everyPartOfAPolicyIsRead() {
        RowMapping mapping = read("""
                {`id`:`p`,`dbms`:`My Plant`,`table`:`bring north_ [kind]`,`source`:{`bring`:`[dev]`,`default`:`12`},
                 `readings`:`samples`,`schema`:{
                  `Timestamp`:{`type`:`datetime`,`bring`:`[t]`,`default`:`now()`,`apply`:`epoch_to_datetime`},
                  `site`:{`type`:`varchar(8)`,`value`:`bring [a][0]`,`root`:true,`default`:null},
                  `v`:[{`type`:`int64`,`table`:`Door`},{`type`:`double`,`default`:0}],
                  `photo`:{`blob`:true,`hash`:`md5`,`extension`:`png`,`apply`:`base64decoding`},
                  `*`:{`type`:`*`,`bring`:[`fields`,`tags`]}}}""");
        var asSent = new RowMapping.AsSent();
        var required = new RowMapping.Required();
        assertEquals(
                new RowMapping(
                        "p",
                        "\"my_plant\"",
                        "north_ [kind]",
                        "[dev]",
                        "[\"samples\"]",
                        List.of(
                                new ColumnRule(
                                        "Timestamp",
                                        ColumnType.TIMESTAMP,
                                        "[t]",
                                        false,
                                        new RowMapping.Now(),
                                        asSent,
                                        "",
                                        ""),
                                new ColumnRule(
                                        "site",
                                        ColumnType.TEXT,
                                        "[a][0]",
                                        true,
                                        new RowMapping.Constant(null),
                                        asSent,
                                        "",
                                        ""),
                                new ColumnRule("v", ColumnType.INT, "[\"v\"]", false, required, asSent, "", "door"),
                                new ColumnRule(
                                        "v",
                                        ColumnType.FLOAT,
                                        "[\"v\"]",
                                        false,
                                        new RowMapping.Constant(0),
                                        asSent,
                                        "",
                                        ""),
                                new ColumnRule(
                                        "photo",
                                        ColumnType.TEXT,
                                        "[\"photo\"]",
                                        false,
                                        required,
                                        new RowMapping.AsBlob(true, true, "png"),
                                        "",
                                        "")),
                        List.of("fields", "tags"),
                        "12",
                        Map.of(),
                        false),
                mapping);
    }

    @Test
    void eachListOfParamsMakesASetOfRules() {
        RowMapping mapping = read("""
                {`params`:[[`delay`,`[Delay.ACC]`,5],[`cycle`,`[Cycle.ACC]`,`[Cycle.PRE]`]],`schema`:{
                  `monitor`:{`type`:`str`,`default`:`params.0`},
                  `acc`:{`type`:`int`,`default`:null,`bring`:`params.1`},
                  `pre`:{`type`:`int`,`value`:`params.2`}}}""");
        assertEquals(
                List.of(
                        "0 [monitor] Constant[value=delay]",
                        "1 [monitor] Constant[value=cycle]",
                        "0 [Delay.ACC] Constant[value=null]",
                        "1 [Cycle.ACC] Constant[value=null]",
                        "0  Constant[value=5]",
                        "1 [Cycle.PRE] Required[]"),
                mapping.rules().stream()
                        .map(rule -> rule.set() + " " + rule.bring().replace("\"", "") + " " + rule.missingValue())
                        .toList());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                                    | schema
            {`script`:[`x`],`schema`:{`v`:{}}}                    | script
            {`schema`:{`__start__`:{`script`:[`x`]}}}             | script
            {`schema`:{`v`:[{},{`script`:`x`}]}}                  | script
            {`schema`:{`v`:{`type`:`flaot`}}}                     | flaot
            {`schema`:{`v`:{`defualt`:1}}}                        | default
            {`schema`:{`v`:{`type`:`int`,`default`:`none`}}}      | none
            {`schema`:{`v`:{`apply`:`opencv`}}}                   | opencv
            {`schema`:{`v`:{`bring`:`[a`}}}                       | bracket
            {`schema`:{`v`:{`blob`:true,`extension`:`../x`}}}     | extension
            {`schema`:{`a b`:{},`a-b`:{}}}                        | a_b
            {`table`:`../t`,`schema`:{`v`:{}}}                    | ../t
            {`params`:[1],`schema`:{`v`:{}}}                      | list of lists
            {`params`:[[1],[]],`schema`:{`v`:{`value`:`params.0`}}} | params.0
            """)
    void anUnsupportedPolicyIsRefusedWithTheCause(String policy, String word) {
        TarnException refusal = assertThrows(TarnException.class, () -> read(policy));
        assertEquals(ErrorCode.BAD_POLICY, refusal.code());
        assertTrue(refusal.getMessage().contains(word), refusal.getMessage());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            `schema`:{`v`:{`bring`:`$.a.b`}}                         | brackets
            `schema`:{`v`:{`bring`:`a[0]`}}                          | brackets
            `schema`:{`v`:{`bring`:`bring a`}}                       | brackets
            `schema`:{`v`:{`bring`:``}}                              | empty
            `schema`:{`v`:{`value`:`[a]`}}                           | bring [a]
            `schema`:{`v`:{`default`:`[a]`}}                         | constant
            `schema`:{`v`:{`bring`:`[a]`,`value`:`bring [b]`}}       | both
            `schema`:{`v`:{`bring`:`[a] topics(1)`}}                 | topic(n)
            `schema`:{`v`:{`bring`:`topic(one)`}}                    | topic(n)
            `schema`:{`v`:{`bring`:`[a][params.0]`}}                 | params
            `schema`:{`[a][b]`:{}}                                   | its name
            `schema`:{`v`:[]}                                        | variant
            `schema`:{`v`:[{`bring`:`[a]`},{`bring`:`[b]`}]}         | never
            `schema`:{`v`:{`table`:`bring [t]`}}                     | limited
            `schema`:{`*`:{`bring`:`[a] [b]`}}                       | [a] [b]
            `schema`:{`*`:{`bring`:`topic(1)`}}                      | topic(1)
            `schema`:{`*`:{`type`:`float`}}                          | type
            `schema`:{`v`:{}},`readings`:`[a][*][b]`                 | first
            `schema`:{`v`:{}},`readings`:{`path`:`a`}                | readings
            `schema`:{`v`:{}},`reading`:`a`                          | readings
            `schema`:{`v`:{}},`timeFormat`:`%Y`                      | time_format
            `schema`:{`v`:{}},`table`:`bring params.0`               | params
            """)
    void whatWouldBringNothingIsRefusedOnInsertButStillRunsIfStored(String fields, String word) {
        read("{" + fields + "}");
        TarnException refusal = assertThrows(TarnException.class, () -> insert("{" + fields + "}"));
        assertEquals(ErrorCode.BAD_POLICY, refusal.code());
        assertTrue(refusal.getMessage().contains(word), refusal.getMessage());
    }

    @Test
    void functionsPathsAndOptionsAreAccepted() {
        RowMapping mapping = insert("""
                {`dbms`:`topic(0)`,`table`:`[kind]`,`source`:`bring dev_topic(1)`,`label`:`x`,`separator`:`;`,`schema`:{
                  `a`:{`bring`:`payload()`},`b`:{`value`:`topic(-1)`},`c`:{`bring`:`[flow(m3)] _ [a]`},
                  `d`:{`bring`:`Temp(C)`},`e`:{`value`:`bring '[m]'`},
                  `*`:{`bring`:[`bring [a][b]`,`[a][*]`]}}}""");
        assertEquals(
                List.of("topic(0)", "[kind]", "dev_topic(1)", "payload()", "topic(-1)"),
                List.of(
                        mapping.dbms(),
                        mapping.table(),
                        mapping.source(),
                        mapping.rules().get(0).bring(),
                        mapping.rules().get(1).bring()));
        assertEquals(List.of("[a][b]", "[a][*]"), mapping.copied());
        assertEquals(Map.of("separator", ";"), mapping.options());
    }

    private static RowMapping read(String json) {
        return MappingPolicyParser.parse(policy(json));
    }

    private static RowMapping insert(String json) {
        return MappingPolicyParser.parse(policy(json), MappingValidator::checkPolicy);
    }

    private static Policy policy(String json) {
        return new Policy("mapping", Json.toMap(Json.tree("The policy", json.replace('`', '"'))));
    }
}
