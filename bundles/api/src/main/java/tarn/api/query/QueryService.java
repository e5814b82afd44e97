package tarn.api.query;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.command.Request;
import tarn.api.data.BlockSink;
import tarn.api.data.Schema;
import tarn.api.sql.QueryAdjustments;
import tarn.api.wiring.ProvidedBy;

/** Runs SQL for bundles that want values rather than a printed reply. */
@ProviderType
@ProvidedBy("tarn.query.engine")
public interface QueryService {
    /**
     * Runs a statement over the network and pushes its named result blocks. One that changes something is refused if the
     * request is read-only.
     *
     * @param adjustments null to run the statement as it is
     * @param options those of the {@code sql} command, such as {@code timezone} and {@code include}
     * @param destination {@code network}, or a list of peers
     */
    ResultSummary select(
            String dbms,
            String sql,
            @Nullable QueryAdjustments adjustments,
            Map<String, String> options,
            String destination,
            Request request,
            BlockSink sink);

    /**
     * What is known of a result once it has ended.
     *
     * @param headers reply headers that warn of missing rows, such as {@code Tarn-Unheard}
     * @param notices the same, as sentences
     * @param change empty unless the statement changed rows or a table
     */
    record ResultSummary(
            Schema schema, Map<String, String> headers, List<String> notices, Optional<ChangeSummary> change) {
        public ResultSummary(Schema schema, Map<String, String> headers, List<String> notices) {
            this(schema, headers, notices, Optional.empty());
        }
    }

    /**
     * What a statement changed in all clusters together.
     *
     * @param command such as {@code UPDATE} or {@code CREATE TABLE}
     */
    record ChangeSummary(String command, long rows) {}
}
