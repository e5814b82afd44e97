package tarn.query.planner.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.plan.JoinNode;

/** A parsed entry of FROM. */
public sealed interface RelationSyntax {
    /** {@code AS name (columns)}. Either part may be empty. */
    record RelationAlias(String name, List<String> columns) {
        public static final RelationAlias NONE = new RelationAlias("", List.of());
    }

    /** A table, a view or an entry of WITH. The database is empty unless it is written. */
    record NamedRelation(String dbms, String name, RelationAlias alias) implements RelationSyntax {}

    /** {@code [LATERAL] (query)}. */
    record DerivedRelation(QuerySyntax query, boolean lateral, RelationAlias alias) implements RelationSyntax {}

    /** A function such as {@code generate_series}. Its arguments may read the entries before it. */
    record FunctionRelation(SyntaxNode.Call call, RelationAlias alias) implements RelationSyntax {}

    /** A join. A cross join is an inner one without ON, USING or NATURAL. */
    record JoinedRelation(
            JoinNode.JoinKind kind,
            boolean asOf,
            boolean natural,
            RelationSyntax left,
            RelationSyntax right,
            @Nullable SyntaxNode on,
            List<String> using)
            implements RelationSyntax {}
}
