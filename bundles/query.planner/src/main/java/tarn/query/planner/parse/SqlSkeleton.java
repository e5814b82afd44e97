package tarn.query.planner.parse;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SyntaxNode;

/**
 * One nesting level of a statement, in the form that JSQLParser reads: keywords and operators, with a placeholder for
 * each name, literal and nested expression. Statements that differ only in their operands share a skeleton, and so a
 * cached tree.
 */
final class SqlSkeleton {
    private final StringBuilder text = new StringBuilder();
    private final List<SyntaxNode> operands = new ArrayList<>();
    private final List<String> sources = new ArrayList<>();

    void addKeyword(String keyword, SqlToken source) {
        text.append(keyword).append(' ');
        sources.add(source.source());
    }

    void addOperand(SyntaxNode operand, SqlToken source) {
        addOperand(operand, source, "", "");
    }

    /** Adds a placeholder inside the parentheses or quotes that the grammar requires there. */
    void addOperand(SyntaxNode operand, SqlToken source, String before, String after) {
        addKeyword(before + "p" + operands.size() + after, source);
        operands.add(operand);
    }

    String text() {
        return text.toString();
    }

    SyntaxNode operand(String placeholder) {
        if (!placeholder.startsWith("p")) {
            throw SqlErrors.unexpectedToken(placeholder);
        }
        return operands.get(Integer.parseInt(placeholder, 1, placeholder.length(), 10));
    }

    /** The operand, if the skeleton holds nothing else and so needs no parsing. */
    Optional<SyntaxNode> soleOperand() {
        return sources.size() == 1 && operands.size() == 1 ? Optional.of(operands.get(0)) : Optional.empty();
    }

    /** The original SQL of the token at a column of the skeleton's text. Columns count from 1. */
    String sourceAt(int column) {
        long tokenIndex =
                text.chars().limit(Math.max(0, column)).filter(c -> c == ' ').count();
        return tokenIndex < sources.size() ? sources.get((int) tokenIndex) : SqlToken.END.source();
    }
}
