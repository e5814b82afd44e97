package tarn.api.query;

import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;

/** Whiteboard: answers the questions about materialized views that need the query engine. A node may have none. */
@ConsumerType
public interface ViewInspector {
    /** Says which of some rows, if they were loaded now, would stay out of a view because their buckets are frozen. */
    List<String> describeLateRows(String dbms, String table, Rows rows);

    /** A view's columns with the types that they have now, which follow those of its table. */
    Schema currentSchema(MaterializedView view);
}
