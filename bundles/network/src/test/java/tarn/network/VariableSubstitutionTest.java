package tarn.network;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import tarn.api.command.Caller;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.testing.FakeVariables;

class VariableSubstitutionTest {
    private static final Caller READER = new Caller("ann", Right.READER);

    private final FakeVariables variables = new FakeVariables();

    @Test
    void oneMarkIsResolvedHereAndTwoThere() {
        variables.set("dir", "/a b");
        assertEquals("file copy \"/a b/x.json\" !dir/y", substitute("file copy !dir/x.json !!dir/y"));
        assertEquals("x where t=(a=\"/a b\") and b=!b", substitute("x where t=(a=!dir) and b=!!b"));
    }

    @Test
    void quotedTextAndOtherExclamationMarksAreLeftAlone() {
        String line = "x \"!a \\\" !!b\" '!c' O'Brien a != b hello!there";
        assertEquals(line, substitute(line));
    }

    @Test
    void aValueArrivesAsOneWordWhateverItHolds() {
        Random random = new Random(11);
        String alphabet = "a \"'\\!$()=\n";
        for (int i = 0; i < 500; i++) {
            String value = random.ints(random.nextInt(12), 0, alphabet.length())
                    .mapToObj(at -> alphabet.substring(at, at + 1))
                    .collect(Collectors.joining());
            variables.set("v", value);
            assertEquals(List.of("x", value, "y"), CommandTokenizer.values(substitute("x !v y"), new FakeVariables()));
        }
    }

    @Test
    void aReaderCannotSendASecretAway() {
        variables.set("db_password", "hunter2");
        assertEquals(
                ErrorCode.FORBIDDEN,
                assertThrows(TarnException.class, () -> substitute("help !db_password"))
                        .code());
    }

    @Test
    void anAdminSendsASecretOnlyAsAPassword() {
        variables.set("db_password", "hunter2");
        assertEquals(
                "connect dbms a where password = \"hunter2\"",
                VariableSubstitution.substitute(
                        "connect dbms a where password = !db_password", variables, Caller.OWNER));
        for (String line : List.of(
                "get files !db_password",
                "x where user = !db_password",
                "x = a where password = !db_password",
                "x where password = !db_password/a")) {
            TarnException refusal = assertThrows(
                    TarnException.class, () -> VariableSubstitution.substitute(line, variables, Caller.OWNER), line);
            assertEquals(ErrorCode.FORBIDDEN, refusal.code());
        }
    }

    private String substitute(String line) {
        return VariableSubstitution.substitute(line, variables, READER);
    }
}
