package tarn.api.sql;

import java.util.List;
import tarn.api.data.Column;

/** One part of a table's definition, or of a change to it. */
public sealed interface TableAction {
    /**
     * A new column.
     *
     * @param sizedType its type as written, if that has a length or a precision; otherwise empty
     */
    record AddColumn(Column column, boolean ifNotExists, String sizedType) implements TableAction {}

    /** {@code DROP COLUMN}. */
    record DropColumn(String column, boolean ifExists) implements TableAction {}

    /** {@code RENAME COLUMN}. */
    record RenameColumn(String column, String name) implements TableAction {}

    /** {@code ALTER COLUMN … TYPE}. See {@link AddColumn} for the sized type. */
    record RetypeColumn(Column column, String sizedType) implements TableAction {}

    /** A primary key. Without columns, it is {@code DROP PRIMARY KEY}. */
    record SetPrimaryKey(List<String> columns) implements TableAction {}

    /** One of {@code SET (name = value)} or {@code WITH (name = value)}. An empty value is {@code RESET (name)}. */
    record SetOption(String name, String value) implements TableAction {}
}
