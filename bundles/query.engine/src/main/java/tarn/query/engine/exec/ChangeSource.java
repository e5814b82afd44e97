package tarn.query.engine.exec;

import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.plan.ScanNode;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.store.HighWaterMarks;
import tarn.query.engine.task.QualifiedTableName;

/**
 * How the rows that a change reads are evaluated, on the node that makes the change.
 *
 * @param variables as the node that took the statement has them
 * @param now the same in every cluster
 * @param target null unless the statement changes stored rows
 */
public record ChangeSource(
        Map<String, String> variables, long now, @Nullable ChangedTable target) {
    /**
     * The table whose rows on this node are to change.
     *
     * @param schema its columns in all the clusters that the statement goes to
     * @param arrivedBy rows that came after this microsecond are left alone; empty to take all rows
     */
    public record ChangedTable(QualifiedTableName name, Schema schema, OptionalLong arrivedBy) {
        boolean is(ScanNode.TableSource source) {
            return source.main() && name.equals(new QualifiedTableName(source.dbms(), source.table()));
        }

        Fragment restrict(Fragment fragment) {
            return arrivedBy.isEmpty()
                    ? fragment
                    : fragment.and(
                            HighWaterMarks.compare(Column.INSERT_TIMESTAMP, Op.LESS_OR_EQUAL, arrivedBy.getAsLong()));
        }
    }
}
