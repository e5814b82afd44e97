package tarn.query.planner.parse;

import java.util.List;
import java.util.function.Function;
import tarn.query.planner.syntax.SyntaxNode;

/**
 * What the placeholder before a call's parenthesis stands for.
 *
 * @param withinGroup whether the ORDER BY inside the parentheses was written as WITHIN GROUP
 * @param form builds the node from the converted arguments. It throws IllegalArgumentException, with a message for the
 *     user, if they do not fit.
 */
record CallHead(int arguments, boolean withinGroup, Function<List<SyntaxNode>, SyntaxNode> form) {}
