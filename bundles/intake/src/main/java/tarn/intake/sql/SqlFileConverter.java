package tarn.intake.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.TokenMgrException;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.Statement;
import net.sf.jsqlparser.statement.create.table.ColumnDefinition;
import net.sf.jsqlparser.statement.create.table.CreateTable;
import net.sf.jsqlparser.statement.insert.Insert;
import net.sf.jsqlparser.statement.select.Values;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.columns.time.Timestamps;
import tarn.intake.json.JsonParserConfig;
import tarn.intake.json.JsonValueWriter;
import tarn.intake.sql.SqlFileSplitter.SqlFileStatement;
import tarn.intake.text.TextExcerpt;
import tarn.kit.schema.ColumnTypeNames;
import tarn.kit.schema.IdentifierRules;

/** Converts a file of CREATE TABLE and INSERT statements to JSON lines. Any other statement fails the whole file. */
public final class SqlFileConverter {
    /** These are ignored: a file always loads in one transaction, and its table needs no index. */
    private static final Pattern IGNORED_STATEMENT =
            Pattern.compile("(?is)(begin|start transaction|commit|end|create (unique )?index)\\b.*");

    private static final Pattern SUPPORTED_STATEMENT = Pattern.compile("(?is)(insert|create)\\s.*");
    private static final Set<String> CURRENT_TIME_FUNCTIONS =
            Set.of("now()", "current_timestamp", "current_timestamp()");

    private final String table;
    private final Schema existing;
    private final long now;
    private final JsonGenerator out;
    private final List<Column> declared = new ArrayList<>();

    private final Map<String, ColumnDefault> defaults = new LinkedHashMap<>();

    /** The columns that an INSERT fills if it names none. */
    private List<String> positionalColumns;

    private SqlFileConverter(String table, Schema existing, long now, JsonGenerator out) {
        this.table = table;
        this.now = now;
        this.out = out;
        this.existing = existing;
        this.positionalColumns = existing.columns().stream().map(Column::name).toList();
    }

    /** Writes the rows for a table, and returns the columns that the file declares. */
    public static Schema toJson(
            InputStream sql, String table, Schema existing, long now, JsonParserConfig parserConfig, OutputStream json)
            throws IOException {
        try (JsonGenerator out = JsonValueWriter.newGenerator(json)) {
            SqlFileConverter converter = new SqlFileConverter(table, existing, now, out);
            SqlFileSplitter splitter =
                    new SqlFileSplitter(new InputStreamReader(sql, UTF_8.newDecoder()), parserConfig);
            for (SqlFileStatement source = splitter.next(); source != null; source = splitter.next()) {
                converter.convertStatement(source);
            }
            return new Schema(converter.declared);
        } catch (CharacterCodingException notText) {
            throw new TarnException(ErrorCode.BAD_DATA, "The file is not UTF-8 text. Save it as UTF-8.", notText);
        }
    }

    static TarnException invalidSql(int line, String reason, @Nullable Throwable cause) {
        return new TarnException(
                ErrorCode.BAD_DATA,
                "The SQL at line " + line + " cannot be loaded: " + reason + ". Nothing was stored.",
                cause);
    }

    private void convertStatement(SqlFileStatement source) throws IOException {
        if (IGNORED_STATEMENT.matcher(source.sql()).matches()) {
            return;
        }
        Statement statement = SUPPORTED_STATEMENT.matcher(source.sql()).matches() ? parse(source) : null;
        if (statement instanceof CreateTable create && create.getColumnDefinitions() != null) {
            checkTable(create.getTable(), source);
            declareColumns(create.getColumnDefinitions(), source);
        } else if (statement instanceof Insert insert && insert.getSelect() instanceof Values values) {
            checkTable(insert.getTable(), source);
            if (insert.getConflictAction() != null || insert.getDuplicateUpdateSets() != null) {
                throw invalidSql(
                        source.line(),
                        "rows can only be added, so remove the ON CONFLICT or ON DUPLICATE KEY clause",
                        null);
            }
            writeRows(insert, values.getExpressions(), source);
        } else {
            throw invalidSql(
                    source.line(),
                    "only CREATE TABLE and INSERT … VALUES are read, not '" + TextExcerpt.of(source.sql()) + "'",
                    source.unterminated() ? new EOFException() : null);
        }
    }

    private static Statement parse(SqlFileStatement source) {
        try {
            List<Statement> parsed = CCJSqlParserUtil.newParser(source.sql())
                    .withAllowComplexParsing(false)
                    .Statements();
            if (parsed.size() != 1) {
                throw new ParseException("a semicolon is missing");
            }
            return parsed.get(0);
        } catch (ParseException | TokenMgrException failure) {
            String reason =
                    String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
            throw invalidSql(
                    source.line(), TextExcerpt.of(reason), source.unterminated() ? new EOFException() : failure);
        }
    }

    /** AnyLog's own SQL files name a partition, as {@code par_<table>_<date>…}. */
    private void checkTable(Table named, SqlFileStatement source) {
        String name = IdentifierRules.normalise(unquoted(named.getName()));
        if (!name.equals(table) && !name.startsWith("par_" + table + "_")) {
            throw invalidSql(
                    source.line(), "it names the table '" + name + "', but the file's name says '" + table + "'", null);
        }
    }

    private void declareColumns(List<ColumnDefinition> definitions, SqlFileStatement source) {
        defaults.clear();
        positionalColumns = new ArrayList<>();
        for (ColumnDefinition definition : definitions) {
            String key = unquoted(definition.getColumnName());
            String name = IdentifierRules.normalise(key);
            positionalColumns.add(key);
            // The node fills the system columns itself.
            if (!IdentifierRules.column(key).equals(name)) {
                continue;
            }
            if (declared.stream().noneMatch(known -> known.name().equals(name))) {
                ColumnTypeNames.find(definition.getColDataType().getDataType())
                        .ifPresent(type -> declared.add(new Column(name, type)));
            }
            ColumnDefault.of(key, definition, source).ifPresent(value -> defaults.put(name, value));
        }
    }

    private void writeRows(Insert insert, ExpressionList<?> values, SqlFileStatement source) throws IOException {
        List<String> keys = insert.getColumns() == null
                ? positionalColumns
                : insert.getColumns().stream()
                        .map(column -> unquoted(column.getColumnName()))
                        .toList();
        // For a single row, the parser returns that row's values instead of a list of rows.
        List<? extends Expression> rows = values instanceof ParenthesedExpressionList ? List.of(values) : values;
        List<String> names = keys.stream().map(IdentifierRules::normalise).toList();
        for (Expression row : rows) {
            if (!(row instanceof ExpressionList<?> cells) || cells.size() != keys.size()) {
                throw invalidSql(source.line(), "each row needs one value for each of the columns " + keys, null);
            }
            out.writeStartObject();
            for (int column = 0; column < keys.size(); column++) {
                if (!isDefault(cells.get(column))) {
                    out.writeFieldName(keys.get(column));
                    writeValue(keys.get(column), cells.get(column), source);
                }
            }
            for (Map.Entry<String, ColumnDefault> entry : defaults.entrySet()) {
                int column = names.indexOf(entry.getKey());
                if (column < 0 || isDefault(cells.get(column))) {
                    ColumnDefault fallback = entry.getValue();
                    out.writeFieldName(fallback.key());
                    writeValue(fallback.key(), fallback.value(), fallback.statement());
                }
            }
            out.writeEndObject();
            out.writeRaw('\n');
        }
    }

    private void writeValue(String key, Expression value, SqlFileStatement source) throws IOException {
        if (value instanceof StringValue text
                && (text.getPrefix() == null || text.getPrefix().equalsIgnoreCase("N"))) {
            out.writeString(source.literals().get(Integer.parseInt(text.getValue())));
        } else if (value instanceof NullValue) {
            out.writeNull();
        } else if (value instanceof BooleanValue flag) {
            out.writeBoolean(flag.getValue());
        } else if (value instanceof LongValue bit && bit.toString().matches("[01]") && isBooleanColumn(key)) {
            out.writeBoolean(bit.getValue() == 1);
        } else if (isNumber(value)
                || (value instanceof SignedExpression signed
                        && signed.getSign() != '~'
                        && isNumber(signed.getExpression()))) {
            out.writeNumber(new BigDecimal(value.toString()));
        } else if (value instanceof CastExpression cast && cast.getLeftExpression() instanceof StringValue) {
            writeValue(key, cast.getLeftExpression(), source);
        } else if (CURRENT_TIME_FUNCTIONS.contains(value.toString().toLowerCase(Locale.ROOT))) {
            out.writeString(Timestamps.formatUtc(now));
        } else {
            throw invalidSql(
                    source.line(), "the value for '" + key + "' is not a plain text, number, boolean or NULL", null);
        }
    }

    /** SQLite writes booleans as 0 and 1. */
    private boolean isBooleanColumn(String key) {
        Column flag = new Column(IdentifierRules.column(key), ColumnType.BOOL);
        return declared.contains(flag) || existing.columns().contains(flag);
    }

    /** The parser reads the keyword DEFAULT as a column's name. */
    private static boolean isDefault(Expression value) {
        return value instanceof net.sf.jsqlparser.schema.Column word
                && word.toString().equalsIgnoreCase("default");
    }

    private static boolean isNumber(Expression value) {
        return value instanceof LongValue || value instanceof DoubleValue;
    }

    private static String unquoted(String name) {
        return name.replace("\"", "");
    }
}
