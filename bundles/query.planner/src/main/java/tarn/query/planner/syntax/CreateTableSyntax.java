package tarn.query.planner.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code CREATE TABLE [IF NOT EXISTS] table (columns)}. Constraints and options are read and dropped. */
public record CreateTableSyntax(SyntaxNode.Name table, List<ColumnSyntax> columns, boolean ifNotExists) {
    /**
     * A column's definition.
     *
     * @param name as it is spelled
     * @param type the first word after the name, in lower case; empty if there is none
     * @param generated whether it has {@code AS (expression)}
     */
    public record ColumnSyntax(
            String name,
            String type,
            boolean array,
            @Nullable ValueSyntax byDefault,
            boolean generated) {}
}
