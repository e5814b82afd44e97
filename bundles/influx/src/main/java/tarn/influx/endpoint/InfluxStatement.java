package tarn.influx.endpoint;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * One of the InfluxQL statements that clients send before they write.
 *
 * @param database the one that it names, as sent; empty if it names none
 */
record InfluxStatement(InfluxStatementKind kind, String database) {
    enum InfluxStatementKind {
        CREATE_DATABASE,
        SHOW_DATABASES,
        SHOW_RETENTION_POLICIES
    }

    private static final String NAME = "\"(?:[^\"\\\\]|\\\\.){0,200}+\"|[\\p{L}\\p{N}_-]++";
    private static final Pattern STATEMENT = Pattern.compile("""
            (?ix) [\\s;]*+ (?:
                create \\s+ database \\s+ (?: if \\s+ not \\s+ exists \\s+ )? (?<created> %1$s )
                    (?: \\s+ with \\s+ name \\s+ (?<policy> %1$s ) )?
              | (?<databases> show \\s+ databases )
              | show \\s+ retention \\s+ policies (?: \\s+ on \\s+ (?<shown> %1$s ) )?
            ) \\s*+ (?: ; [\\s;]*+ | $ )""".formatted(NAME));

    /** Reads statements that are separated by semicolons. A refusal does not quote them: they may hold a password. */
    static List<InfluxStatement> parseAll(String query) {
        List<InfluxStatement> statements = new ArrayList<>();
        Matcher matcher = STATEMENT.matcher(query);
        for (int at = 0; at < query.length(); at = matcher.end()) {
            if (!matcher.region(at, query.length()).lookingAt()) {
                throw new TarnException(
                        ErrorCode.SQL_NOT_PARSED,
                        "Of InfluxQL, this node runs only CREATE DATABASE (with no duration), SHOW DATABASES and SHOW"
                                + " RETENTION POLICIES. To read rows, send SQL to / in the header: command: sql DATABASE"
                                + " \"select …\"");
            }
            statements.add(of(matcher));
        }
        return statements;
    }

    private static InfluxStatement of(Matcher match) {
        if (match.group("created") != null) {
            WriteParameters.requireDefaultPolicy(unquote(match.group("policy")));
            return new InfluxStatement(InfluxStatementKind.CREATE_DATABASE, unquote(match.group("created")));
        }
        return match.group("databases") != null
                ? new InfluxStatement(InfluxStatementKind.SHOW_DATABASES, "")
                : new InfluxStatement(InfluxStatementKind.SHOW_RETENTION_POLICIES, unquote(match.group("shown")));
    }

    private static String unquote(@Nullable String identifier) {
        String name = Objects.requireNonNullElse(identifier, "");
        return name.startsWith("\"") ? name.substring(1, name.length() - 1).replaceAll("\\\\([\"\\\\])", "$1") : name;
    }
}
