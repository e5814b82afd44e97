package tarn.intake.sql;

import java.io.IOException;
import java.util.Locale;
import java.util.regex.Pattern;
import tarn.intake.sql.SqlFileToken.SqlFileTokenKind;
import tarn.intake.text.TextExcerpt;

/** Passes over the statements of a dump that have no bearing on its rows. Any other refuses the file. */
final class IgnoredStatements {
    private static final int MAX_WORDS = 24;
    private static final String NAME = "[^ ]+( \\. [^ ]+)*";
    private static final Pattern IGNORED = Pattern.compile("(?s)(begin|start transaction|commit|end|pragma|analyze"
            + "|grant|revoke|comment on|security label|reset"
            + "|set(?! (local |session )?(timezone|time zone|datestyle) )"
            + "|select (pg_catalog \\. )?(set_config|setval|pg_restore_(relation|attribute)_stats)"
            + "|select \\* from pg_catalog \\. pg_restore_(relation|attribute)_stats"
            + "|create (or replace )?(unique |materialized |constraint )?(index|sequence|schema|database|extension"
            + "|type|domain|view|function|procedure|trigger|statistics|policy|publication)"
            + "|refresh materialized view"
            + "|alter (index|sequence|schema|database|type|domain|view|materialized view|function|procedure"
            + "|statistics|publication|default privileges)"
            + "|alter table (if exists )?(only )?" + NAME + " (owner to|add constraint|enable|disable|force row"
            + "|replica identity|cluster on|alter column [^ ]+ (set default nextval|add generated|set statistics"
            + "|set storage|set compression))"
            + "|delete from sqlite_[^ ]+)( .*)?");
    private static final Pattern SQLITE_TRIGGER = Pattern.compile("(?s)create trigger .*");
    private static final Pattern OLD_STRINGS = Pattern.compile("set standard_conforming_strings (=|to) (on|off)");

    private IgnoredStatements() {}

    /** Reads the rest of a statement that has begun with these words. */
    static void skip(SqlFileScanner scanner, String firstWords, long line) throws IOException {
        StringBuilder words = new StringBuilder(firstWords);
        boolean inBody = false;
        boolean bodyMayEnd = false;
        for (int count = 0;
                scanner.peek().kind() != SqlFileTokenKind.END
                        && (inBody || !scanner.peek().is(";"));
                count++) {
            SqlFileToken token = scanner.next();
            if (count < MAX_WORDS) {
                words.append(words.isEmpty() ? "" : " ")
                        .append(TextExcerpt.of(token.text().replace(' ', '_')));
            }
            // The statements in the body of a SQLite trigger end in semicolons of their own.
            if (token.is("begin") && SQLITE_TRIGGER.matcher(lowerCase(words)).matches()) {
                inBody = true;
            }
            inBody &= !(bodyMayEnd && token.is("end"));
            bodyMayEnd = token.is(";");
        }
        String statement = lowerCase(words);
        if (!IGNORED.matcher(statement).matches()) {
            String advice = statement.startsWith("drop ") || statement.startsWith("alter table ")
                    ? "; rows are only ever added, so dump without --clean"
                    : statement.startsWith("set ") ? "; give timezone or time_format in the file's name" : "";
            String reason = "only CREATE TABLE, INSERT … VALUES and COPY are read, not '"
                    + TextExcerpt.of(words.toString()) + "'" + advice;
            throw SqlFileScanner.invalid(line, reason, scanner.invalid(reason).getCause());
        }
        if (OLD_STRINGS.matcher(statement).matches()) {
            scanner.setBackslashEscapes(statement.endsWith("off"));
        }
    }

    private static String lowerCase(StringBuilder words) {
        return words.toString().toLowerCase(Locale.ROOT);
    }
}
