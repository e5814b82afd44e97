package tarn.query.planner.file;

import java.io.IOException;
import java.util.Locale;
import java.util.regex.Pattern;
import tarn.query.planner.lex.SqlLexer;
import tarn.query.planner.lex.SqlToken;
import tarn.query.planner.lex.SqlToken.TokenKind;
import tarn.query.planner.syntax.SqlErrors;

/** Passes over the statements of a dump that have no bearing on its rows. Any other refuses the file. */
final class IgnoredStatements {
    private static final int MAX_WORDS = 24;
    private static final int MAX_WORD_LENGTH = 64;
    private static final String NAME = "[^ ]+( \\. [^ ]+)*";
    private static final Pattern IGNORED = Pattern.compile("(?s)(begin|start transaction|commit|end|pragma|analyze"
            + "|grant|revoke|comment on|security label|reset|(un)?lock tables"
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

    /** Reads the rest of a statement that has begun with the file's piece, of which {@code latest} was read last. */
    static void skip(SqlFileWindow file, SqlToken latest) throws IOException {
        long line = file.line();
        StringBuilder words =
                new StringBuilder(file.piece().get(0).is("create") && !latest.is("create") ? "CREATE" : "");
        boolean inBody = false;
        boolean bodyMayEnd = false;
        SqlToken token = latest;
        for (int count = 0; token.kind() != TokenKind.END && (inBody || !token.is(";")); count++) {
            if (count < MAX_WORDS) {
                String word = token.kind() == TokenKind.CAST ? "::" + token.text() : token.source();
                words.append(words.isEmpty() ? "" : " ")
                        .append(word.substring(0, Math.min(word.length(), MAX_WORD_LENGTH))
                                .replace(' ', '_'));
            }
            // The statements in the body of a SQLite trigger end in semicolons of their own.
            if (token.is("begin") && SQLITE_TRIGGER.matcher(lowerCase(words)).matches()) {
                inBody = true;
            }
            inBody &= !(bodyMayEnd && token.is("end"));
            bodyMayEnd = token.is(";");
            token = file.startPiece();
        }
        String statement = lowerCase(words);
        if (!IGNORED.matcher(statement).matches()) {
            String advice = statement.startsWith("drop ") || statement.startsWith("alter table ")
                    ? "; rows are only ever added, so dump without --clean, or with --skip-add-drop-table"
                    : statement.startsWith("set ") ? "; give timezone or time_format in the file's name" : "";
            throw file.invalid(
                    line,
                    "only CREATE TABLE, INSERT … VALUES and COPY are read, not " + SqlErrors.quote(words.toString())
                            + advice);
        }
        if (OLD_STRINGS.matcher(statement).matches()) {
            file.setStringEscapes(
                    statement.endsWith("off") ? SqlLexer.StringEscapes.POSTGRESQL : SqlLexer.StringEscapes.STANDARD);
        }
    }

    private static String lowerCase(StringBuilder words) {
        return words.toString().toLowerCase(Locale.ROOT);
    }
}
