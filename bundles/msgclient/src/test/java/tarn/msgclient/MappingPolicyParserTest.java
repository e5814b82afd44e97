package tarn.msgclient;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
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
                                        "timestamp",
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
                        "12"),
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

    private static RowMapping read(String json) {
        return MappingPolicyParser.parse(
                new Policy("mapping", Json.toMap(Json.tree("The policy", json.replace('`', '"')))));
    }
}
