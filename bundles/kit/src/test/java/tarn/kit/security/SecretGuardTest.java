package tarn.kit.security;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.error.TarnException;

class SecretGuardTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "connect dbms a where password=hunter2 and port=1",
                "id add user where PASSWORD = \"my hunter2 and\" and right = admin",
                "db_passwd = 'x hunter2'",
                "p = {\"password\" : \"hunter2\"}",
                "password = \"a\\\" hunter2\"",
                "password = \"never closed hunter2",
                "password = !hunter2!",
                "password = two hunter2 and user = a"
            })
    void aPasswordIsHiddenHoweverItIsWritten(String line) {
        assertFalse(SecretGuard.mask(line).contains("hunter2"), SecretGuard.mask(line));
    }

    @Test
    void theRefusalOfASecretKeepsItsAdviceWhenMasked() {
        String advice = String.valueOf(assertThrows(TarnException.class, () -> SecretGuard.refuseSecret("db_password"))
                .getMessage());
        assertEquals(advice, SecretGuard.mask(advice));
    }

    @Test
    void theRestOfTheLineStays() {
        assertEquals("where password = **** and port = 1", SecretGuard.mask("where password = x and port = 1"));
        assertEquals("where password = !key and port = 1", SecretGuard.mask("where password = !key and port = 1"));
    }
}
