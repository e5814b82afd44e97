package tarn.query.planner;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import tarn.api.query.Plan;
import tarn.query.planner.Token.Kind;

/** An entry of the select list as the result names it, in lower case and without padding, and its casts. */
record Heading(String text, List<Plan.Cast> casts) {
    static Heading of(List<Token> tokens) {
        StringBuilder text = new StringBuilder();
        List<Plan.Cast> casts = new ArrayList<>();
        boolean afterWord = false;
        for (Token token : tokens) {
            if (token.kind() == Kind.CAST) {
                casts.add(new Plan.Cast(token.text(), token.source()));
                continue;
            }
            boolean word = token.kind() != Kind.SYMBOL;
            text.append(word && afterWord ? " " : "");
            text.append(
                    token.kind() == Kind.STRING ? token.source() : token.text().toLowerCase(Locale.ROOT));
            afterWord = word || token.is(")");
        }
        return new Heading(text.toString(), casts);
    }
}
