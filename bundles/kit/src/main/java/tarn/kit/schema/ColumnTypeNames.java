package tarn.kit.schema;

import java.util.Locale;
import java.util.Optional;
import tarn.api.data.ColumnType;

/** Resolves the names that mappings and SQL files use for column types. */
public final class ColumnTypeNames {
    private ColumnTypeNames() {}

    /** Only the first word counts, as in {@code varchar(20)}, {@code double precision}. */
    public static Optional<ColumnType> find(String name) {
        return Optional.ofNullable(
                switch (name.strip().toLowerCase(Locale.ROOT).split("[ (]", -1)[0]) {
                    case "bool", "boolean" -> ColumnType.BOOL;
                    case "int", "integer", "long", "bigint", "smallint", "tinyint", "serial", "bigserial" ->
                        ColumnType.INT;
                    case "int2", "int4", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64" ->
                        ColumnType.INT;
                    case "float", "double", "real", "numeric", "decimal", "number" -> ColumnType.FLOAT;
                    case "float4", "float8", "float32", "float64" -> ColumnType.FLOAT;
                    case "timestamp", "timestamptz", "datetime" -> ColumnType.TIMESTAMP;
                    case "str", "string", "text", "varchar", "char", "character", "nvarchar" -> ColumnType.TEXT;
                    case "uuid", "cidr", "date", "time", "json", "jsonb" -> ColumnType.TEXT;
                    // The names that OPC UA connectors give.
                    case "sbyte", "statuscode" -> ColumnType.INT;
                    case "byte", "bytestring", "nodeid", "expandednodeid", "qualifiedname", "localizedtext" ->
                        ColumnType.TEXT;
                    case "variant", "datavalue", "diagnosticinfo" -> ColumnType.TEXT;
                    default -> null;
                });
    }
}
