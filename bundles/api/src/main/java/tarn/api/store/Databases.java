package tarn.api.store;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/**
 * The node's databases by name, each in its store. {@code almgm}, which shows the receipts, is always among them and is
 * read only. A name that is not connected gives {@code DATABASE_NOT_CONNECTED}.
 */
@ProviderType
@ProvidedBy("tarn.databases")
public interface Databases extends Storage<String> {
    List<Database> connected();

    /** Connects a database on the default store, unless one of that name is connected. */
    void ensure(String name);
}
