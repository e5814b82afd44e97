package tarn.api.load;

import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.query.Expr;
import tarn.api.wiring.ProvidedBy;

/** High availability, as queries see it. */
@ProviderType
@ProvidedBy("tarn.ha")
public interface Replication {
    /** Why this member must not answer for its cluster just now; empty if it may. */
    Optional<String> behind();

    /** A condition that holds for the rows that every member has; empty if that is all of them. */
    Optional<Expr> committed(String dbms, String table);
}
