package tarn.ledger.state;

import tarn.api.data.TableProperties;
import tarn.api.ledger.Policy;
import tarn.ledger.policy.ClusterPolicy;
import tarn.ledger.policy.PolicyFields;
import tarn.ledger.policy.PolicyTableName;
import tarn.ledger.policy.TablePolicy;

/**
 * Ends a table's generation when its policy goes and no cluster holds it. A member that was away may still have the
 * table, and what it then publishes has no effect on the next one but its columns.
 */
final class TableGenerations {
    private TableGenerations() {}

    /** A policy that a user inserts is for the next table of its name. */
    static Policy declared(PolicySet policies, Policy policy) {
        return policy.type().equals(PolicyFields.TABLE)
                ? TablePolicy.declaredIn(policy, policies.generationOf(PolicyTableName.of(policy.fields())))
                : policy;
    }

    /** Whether a withdrawal comes so late that a statement has made the table again, which no site may hold yet. */
    static boolean outlives(Policy table, Policy withdrawal) {
        TableProperties properties = TablePolicy.schema(table).properties();
        return properties.lastCounter() > 0
                && ClusterPolicy.endedGeneration(withdrawal).orElse(Integer.MAX_VALUE) < properties.generation();
    }

    /** Called after each change. A late withdrawal of an earlier generation does not end the present one. */
    static void recordEnd(PolicySet policies, ChangeKind kind, Policy policy) {
        if (kind == ChangeKind.WITHDRAW) {
            ClusterPolicy.endedGeneration(policy)
                    .ifPresent(generation -> endUnlessHeld(
                            policies, PolicyTableName.listedIn(policy).get(0), generation));
        } else if (kind == ChangeKind.DROP && policy.type().equals(PolicyFields.TABLE)) {
            endUnlessHeld(policies, PolicyTableName.of(policy.fields()), TablePolicy.generation(policy));
        }
    }

    private static void endUnlessHeld(PolicySet policies, PolicyTableName table, int generation) {
        if (policies.ofType(PolicyFields.CLUSTER).stream()
                .noneMatch(cluster -> PolicyTableName.listedIn(cluster).contains(table))) {
            policies.history().endGeneration(table, generation);
        }
    }
}
