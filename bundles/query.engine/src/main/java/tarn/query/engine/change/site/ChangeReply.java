package tarn.query.engine.change.site;

import java.util.List;
import tarn.api.data.Schema;
import tarn.api.ledger.UnheardMember;

/**
 * A member's answer to a step of a change.
 *
 * @param schema the table's on that member, after the step; empty if it has no such table
 * @param rows those changed, now or when the change was applied before
 * @param applied whether it had been applied before
 * @param readsTable whether a subquery read the changed table
 * @param unseen the members whose rows could not be seen
 * @param notices what the step left undone in a materialized view
 */
public record ChangeReply(
        Schema schema,
        long rows,
        boolean applied,
        boolean readsTable,
        List<UnheardMember> unseen,
        List<String> notices) {
    static final ChangeReply DONE = new ChangeReply(Schema.EMPTY, 0, false, false, List.of());

    public ChangeReply(Schema schema, long rows, boolean applied, boolean readsTable, List<UnheardMember> unseen) {
        this(schema, rows, applied, readsTable, unseen, List.of());
    }

    ChangeReply withNotices(List<String> others) {
        return new ChangeReply(schema, rows, applied, readsTable, unseen, others);
    }
}
