package tarn.store.rows.postgres;

import com.zaxxer.hikari.SQLExceptionOverride;
import java.sql.SQLException;

/**
 * Stops HikariCP from closing a connection on errors such as "feature not supported", which a savepoint recovers from.
 */
@SuppressWarnings("SameNameButDifferent") // HikariCP names its enum Override.
final class NeverEvictOverride implements SQLExceptionOverride {
    @java.lang.Override
    public Override adjudicate(SQLException failure) {
        return Override.DO_NOT_EVICT;
    }
}
