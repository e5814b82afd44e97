package tarn.kit.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.Test;

class CommandTextTest {
    private static List<String> split(String text) {
        return CommandText.split(text).stream()
                .map(each -> each.line() + ":" + each)
                .toList();
    }

    @Test
    void commentsAndBlankLinesAreDropped() {
        assertEquals(
                List.of("3:a = 1", "4:b = \"x # y\""),
                split("# it's a comment\r\n\r\n  a = 1  # one\r\nb = \"x # y\""));
    }

    @Test
    void aHashThatIsATopicStays() {
        String line = "run msg client where topic=(name = # and table=a/#)";
        assertEquals(List.of("1:" + line), split(line));
    }

    @Test
    void aCommandInAngleBracketsRunsToTheLineThatClosesIt() {
        assertEquals(
                List.of("1:<sql p \"select a from t where b >\n\n 1\"\n where x > 2>", "6:help"),
                split("<sql p \"select a from t where b >\n\n 1\"\n # note\n where x > 2>\nhelp"));
    }

    @Test
    void anApostropheOpensNoQuote() {
        assertFalse(CommandText.endsOpen("<name = O'Brien>"));
        assertTrue(CommandText.endsOpen("<name = 'O>"));
    }
}
