package tarn.databases.builtin;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import tarn.api.command.Cancellation;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.Policy;
import tarn.api.query.Fragment;
import tarn.kit.json.Json;

/** The database {@code blockchain}: this node's copy of the policies as the table {@code ledger}. */
public final class LedgerDatabase extends BuiltInDatabase {
    public static final String DATABASE = "blockchain";

    private final Ledger ledger;

    public LedgerDatabase(Ledger ledger) {
        this.ledger = ledger;
    }

    @Override
    public String description() {
        return "this node's copy of the ledger";
    }

    @Override
    public Set<String> tables() {
        return Set.of("ledger");
    }

    @Override
    public Schema schema() {
        return new Schema(List.of(
                new Column("policy_id", ColumnType.TEXT),
                new Column("policy_type", ColumnType.TEXT),
                new Column("policy", ColumnType.TEXT)));
    }

    @Override
    void readRows(Fragment fragment, Cancellation cancellation, Predicate<List<Object>> reader) {
        for (Policy policy : ledger.policies("*")) {
            cancellation.check();
            if (!reader.test(
                    List.of(policy.id(), policy.type(), Json.toText(Map.of(policy.type(), policy.fields()))))) {
                return;
            }
        }
    }
}
