package tarn.api.function;

import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/** A function that SQL can call. It is found by its name and the types of its arguments. */
@ConsumerType
public interface SqlFunction {
    /** The ways to call it. The first that fits the arguments is used. */
    List<Signature> signatures();

    /** Its entry in {@code get functions} and the manual. */
    FunctionHelp help();
}
