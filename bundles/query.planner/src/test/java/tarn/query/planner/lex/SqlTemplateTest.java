package tarn.query.planner.lex;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.error.TarnException;
import tarn.api.sql.TemplateVariables;

class SqlTemplateTest {
    private static final Map<String, List<String>> VALUES =
            Map.of("$one", List.of("O'Brien\\"), "$many", List.of("a'b", "7"));

    @ParameterizedTest
    @CsvSource(delimiterString = "==>", quoteCharacter = '~', textBlock = """
        d = '$one' ==> d = 'O''Brien\\'
        d = E'$one' ==> d = E'O''Brien\\\\'
        d = 'it''s $one' ==> d = 'it''s O''Brien\\'
        d = '$many' ==> d in ('a''b', '7')
        d <> $many ==> d not in ('a''b', 7)
        d in ('x-$many') ==> d in ('x-a''b', 'x-7')
        d /* it's $one */ = 1 ==> d = 1
        """)
    void valuesStayLiterals(String template, String sql) {
        assertEquals(sql, fill(template).replaceAll(" +", " "));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "==>", quoteCharacter = '~', textBlock = """
        d > $many ==> several values
        d = '$one ==> never closed
        d = $$a$$ ==> Use single quotes
        """)
    void whatCannotBeFilledSaysWhy(String template, String phrase) {
        assertTrue(assertThrows(TarnException.class, () -> fill(template))
                .getMessage()
                .contains(phrase));
    }

    private static String fill(String template) {
        return SqlTemplate.fill(
                template,
                (text, position, quote) -> VALUES.entrySet().stream()
                        .filter(variable -> text.startsWith(variable.getKey(), position))
                        .map(variable -> new TemplateVariables.VariableMatch(
                                variable.getValue(),
                                position + variable.getKey().length()))
                        .findFirst()
                        .orElse(null));
    }
}
