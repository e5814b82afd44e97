package tarn.ledger.policy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import org.junit.jupiter.api.Test;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Policy;

class PolicyParserTest {
    @Test
    void columnTypesAreReadFromAnyLogsCreateStatement() {
        Policy policy = PolicyParser.parse("""
                {"table": {"dbms": "plant", "name": "m", "create": "CREATE TABLE IF NOT EXISTS m(row_id SERIAL PRIMARY KEY, \
                tsd_name CHAR(3), t timestamp not null default now(), v decimal(8, 2), s varchar default 'a,b', \
                PRIMARY KEY (t)); CREATE INDEX i ON m(t);"}}""", 64);
        assertEquals(
                List.of(ColumnType.TIMESTAMP, ColumnType.FLOAT, ColumnType.TEXT),
                TablePolicy.schema(policy).columns().stream()
                        .skip(Column.SYSTEM.size())
                        .map(Column::type)
                        .toList());
    }

    @Test
    void pythonLiteralsAreReadOutsideStrings() {
        Policy policy = PolicyParser.parse("{\"a\": {\"b\": [True, False, None, Null, \"\\\" True $1\"]}}", 64);
        assertEquals(
                "[true, false, null, null, \" True $1]",
                String.valueOf(policy.fields().get("b")));
    }

    @Test
    void policiesWithSecretsOrInvalidFieldsAreRefused() {
        for (String policy : List.of(
                "{\"note\": {\"broker\": {\"Password\": \"x\"}}}",
                "{\"config\": {\"script\": [\"connect dbms d where type = psql and password = x\"]}}",
                "{\"note\": {\"db_passwd\": \"x\"}}",
                "{\"a\": {}, \"b\": {}}",
                "{\"operator\": {\"cluster\": \"c\", \"ip\": \"127.0.0.1\"}}",
                "{\"table\": {\"dbms\": \"d\", \"name\": \"t\", \"create\": \"create table t(v flot)\"}}")) {
            assertEquals(
                    ErrorCode.BAD_POLICY,
                    assertThrows(TarnException.class, () -> PolicyParser.parse(policy, 64))
                            .code());
        }
    }
}
