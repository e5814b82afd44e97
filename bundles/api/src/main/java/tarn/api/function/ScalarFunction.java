package tarn.api.function;

import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;
import tarn.api.data.Vector;

/**
 * A function of one row's values. The same arguments always give the same result, and many threads may call it at once.
 */
@ConsumerType
public interface ScalarFunction extends SqlFunction {
    /** Computes a value for each row. It has at least one row, and must handle nulls itself. */
    Vector evaluate(Signature signature, List<Vector> arguments, int rows);

    /**
     * The same call in the SQL of a row store, with {@code {0}}, {@code {1}} and so on for the arguments. It must give
     * exactly what {@link #evaluate} gives. Without it, the node reads the columns and evaluates the call itself.
     */
    default Optional<String> pushedDownSql(Signature signature, StoreDialect dialect) {
        return Optional.empty();
    }

    /** The databases that row stores run on. */
    enum StoreDialect {
        POSTGRESQL,
        SQLITE
    }
}
