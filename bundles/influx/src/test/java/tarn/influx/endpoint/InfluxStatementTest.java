package tarn.influx.endpoint;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.error.TarnException;
import tarn.influx.endpoint.InfluxStatement.InfluxStatementKind;

class InfluxStatementTest {
    @Test
    void theStatementsThatPrecedeAWriteAreRead() {
        assertEquals(
                List.of(
                        new InfluxStatement(InfluxStatementKind.CREATE_DATABASE, "a; \"b\""),
                        new InfluxStatement(InfluxStatementKind.CREATE_DATABASE, "plant"),
                        new InfluxStatement(InfluxStatementKind.SHOW_DATABASES, ""),
                        new InfluxStatement(InfluxStatementKind.SHOW_RETENTION_POLICIES, "plant")),
                InfluxStatement.parseAll("CREATE DATABASE \"a; \\\"b\\\"\";create database plant WITH NAME autogen;\n"
                        + "show databases ; SHOW RETENTION POLICIES ON \"plant\";\n"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM cpu",
                "CREATE DATABASE a WITH DURATION 7d",
                "CREATE DATABASE a WITH NAME week",
                "CREATE DATABASE a; DROP DATABASE b",
                "CREATE USER a WITH PASSWORD 'hunter2'"
            })
    void anyOtherIsRefusedWithoutBeingQuoted(String query) {
        TarnException refusal = assertThrows(TarnException.class, () -> InfluxStatement.parseAll(query));
        assertEquals(400, refusal.code().httpStatus());
        assertFalse(refusal.getMessage().contains("hunter2"));
    }
}
