package tarn.csv.layout;

import java.util.Locale;

/** What stands before a number's fraction. The other mark may group its thousands. */
public enum DecimalMark {
    POINT('.'),
    COMMA(',');

    private final char symbol;

    DecimalMark(char symbol) {
        this.symbol = symbol;
    }

    char symbol() {
        return symbol;
    }

    public String optionValue() {
        return name().toLowerCase(Locale.ROOT);
    }
}
