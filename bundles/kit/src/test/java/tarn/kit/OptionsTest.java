package tarn.kit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tarn.api.error.TarnException;
import tarn.kit.testing.FakeVariables;

class OptionsTest {
    private final FakeVariables variables = new FakeVariables();

    private Options parse(String text) {
        return Options.parse(text, variables);
    }

    @Test
    void readsValuesOfSeveralWordsWithOrWithoutSpacesAndAnd() {
        Options options = parse("WHERE time = 2 seconds AND Volume=10KB write_immediate =true name= O'Brien");
        assertEquals(Duration.ofSeconds(2), options.duration("time").orElseThrow());
        assertEquals(10_240, options.bytes("volume").orElseThrow());
        assertTrue(options.flag("write_immediate", false));
        assertEquals("O'Brien", options.require("name"));
    }

    @Test
    void aDurationHasAFixedLengthAndABareNumberIsSeconds() {
        assertEquals(Duration.ofSeconds(90), parse("t=90").duration("t").orElseThrow());
        assertEquals(Duration.ofMinutes(90), parse("t=1.5 H").duration("t").orElseThrow());
        for (String text : List.of("-1 s", "5m", "1 month", "36501 days")) {
            assertRefused("a time such as", () -> parse("t=" + text).duration("t"));
        }
    }

    @Test
    void keepsGroupsAndQuotesWhole() {
        Options options = parse("topic=( name=a and dbms=\"bring [x] and y\" ) and topic=(name=b)");
        Options first = options.group(options.list().get(0));
        assertEquals(Map.of("name", "a", "dbms", "bring [x] and y"), first.toMap());
        assertEquals(2, options.all("topic").size());
    }

    @Test
    void aVariableStaysOneValueWhateverItHolds() {
        variables.set("v", "a and drop = true");
        assertEquals(
                Map.of("x", "a and drop = true/b", "y", "!v"),
                parse("x = !v/b and y = \"!v\"").toMap());
    }

    @Test
    void savedOptionsReadBackUnchanged() {
        Map<String, String> values = Map.of("password", "!a\\\"b' and (\\");
        assertEquals(values, Options.saved(values, variables).toMap());
    }

    @Test
    void mistakesAreNamed() {
        assertRefused("Did you mean 'format'?", () -> parse("fromat=json").allowing("format"));
        assertRefused("given twice", () -> parse("a=1 and a=2").find("a"));
        assertRefused("never closed", () -> parse("a=(b"));
        assertRefused("has no value", () -> parse("a= and b=1"));
        assertRefused("key = value at 'json'", () -> parse("where json"));
        assertRefused("!nope is not set", () -> parse("a=!nope").find("a"));
        assertRefused("from 1 to 9", () -> parse("a=10").number("a", 1, 9));
    }

    private static void assertRefused(String words, Runnable attempt) {
        String message = assertThrows(TarnException.class, attempt::run).getMessage();
        assertTrue(message.contains(words), message);
    }
}
