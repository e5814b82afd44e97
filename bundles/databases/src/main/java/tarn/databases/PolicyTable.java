package tarn.databases;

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
import tarn.kit.Json;

/** The database {@code blockchain}: this node's copy of the policies as the table {@code ledger}. */
final class PolicyTable extends BuiltIn {
    static final String DATABASE = "blockchain";

    private final Ledger ledger;

    PolicyTable(Ledger ledger) {
        this.ledger = ledger;
    }

    @Override
    String shows() {
        return "this node's copy of the ledger";
    }

    @Override
    Set<String> tables() {
        return Set.of("ledger");
    }

    @Override
    Schema schema() {
        return new Schema(List.of(
                new Column("policy_id", ColumnType.TEXT),
                new Column("policy_type", ColumnType.TEXT),
                new Column("policy", ColumnType.TEXT)));
    }

    @Override
    void rows(Fragment fragment, Cancellation cancellation, Predicate<List<Object>> reader) {
        for (Policy policy : ledger.policies("*")) {
            cancellation.check();
            if (!reader.test(List.of(policy.id(), policy.type(), Json.text(Map.of(policy.type(), policy.fields()))))) {
                return;
            }
        }
    }
}
