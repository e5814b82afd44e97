package tarn.query.planner.parse;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import tarn.api.sql.QueryPlan.ColumnCast;
import tarn.query.planner.parse.SqlToken.TokenKind;

/** The default column name of a select-list item, which is its text in lower case without padding, and its casts. */
record SelectItemHeading(String text, List<ColumnCast> casts) {
    static SelectItemHeading of(List<SqlToken> tokens) {
        StringBuilder text = new StringBuilder();
        List<ColumnCast> casts = new ArrayList<>();
        boolean afterWord = false;
        for (SqlToken token : tokens) {
            if (token.kind() == TokenKind.CAST) {
                casts.add(new ColumnCast(token.text(), token.source()));
                continue;
            }
            boolean word = token.kind() != TokenKind.SYMBOL;
            text.append(word && afterWord ? " " : "");
            text.append(
                    token.kind() == TokenKind.STRING
                            ? token.source()
                            : token.text().toLowerCase(Locale.ROOT));
            afterWord = word || token.is(")");
        }
        return new SelectItemHeading(text.toString(), casts);
    }
}
