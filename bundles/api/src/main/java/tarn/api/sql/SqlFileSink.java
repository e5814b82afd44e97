package tarn.api.sql;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;

/** Takes what a SQL file says of its table. */
public interface SqlFileSink {
    /** Takes the columns of a CREATE TABLE. */
    void define(List<DeclaredColumn> columns);

    /** The columns that a row of so many values fills if its statement names none. */
    List<String> positionalKeys(int count);

    int columnCount();

    void writeRow(List<String> keys, List<SqlFileValue> values, long line) throws IOException;

    /** Makes a line of COPY a bad row. */
    void rejectLine(String text, String reason, long line) throws IOException;

    /**
     * A column of CREATE TABLE.
     *
     * @param type null if its values are to decide
     * @param generated whether SQLite leaves it out of the rows that it dumps
     */
    record DeclaredColumn(
            String key, @Nullable ColumnType type, @Nullable SqlFileValue byDefault, boolean generated) {}
}
