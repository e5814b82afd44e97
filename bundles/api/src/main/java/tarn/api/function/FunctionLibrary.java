package tarn.api.function;

import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * Whiteboard: functions that a bundle adds to SQL. Every node that runs part of a query needs the functions that it
 * calls.
 */
@ConsumerType
public interface FunctionLibrary {
    /** The same objects each time. They may be run only inside {@link #lend}. */
    List<SqlFunction> functions();

    /** Runs work that uses the functions inside a service call, so that an update of their bundle waits for it. */
    default void lend(Runnable work) {
        work.run();
    }
}
