package tarn.query.planner.syntax;

import tarn.api.decode.ValueKind;

/** A value for a column, in a row of INSERT or after DEFAULT. */
public sealed interface ValueSyntax {
    /** A literal alone. It keeps its spelling, since its column decides its type. */
    record SpelledValue(ValueKind kind, String text) implements ValueSyntax {}

    /** The keyword DEFAULT. */
    record DefaultValue() implements ValueSyntax {}

    /** Any other expression. */
    record ComputedValue(SyntaxNode expression) implements ValueSyntax {}

    /** An expression of another dialect. As a default it is no error until a row needs it. */
    record UnreadableValue(String problem) implements ValueSyntax {}
}
