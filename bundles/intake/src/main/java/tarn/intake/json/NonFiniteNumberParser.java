package tarn.intake.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Gives each number that {@link LenientJsonFilter} replaced with {@code NaN} the text that it was sent as. */
final class NonFiniteNumberParser extends JsonParserDelegate {
    private final LenientJsonFilter filter;

    NonFiniteNumberParser(JsonParser parser, LenientJsonFilter filter) {
        super(parser);
        this.filter = filter;
    }

    @Override
    public boolean nextFieldName(SerializableString expected) throws IOException {
        return delegate.nextFieldName(expected);
    }

    @Override
    public String getText() throws IOException {
        String sent = sentSpelling();
        return sent == null ? delegate.getText() : sent;
    }

    @Override
    public char[] getTextCharacters() throws IOException {
        String sent = sentSpelling();
        return sent == null ? delegate.getTextCharacters() : sent.toCharArray();
    }

    @Override
    public int getTextOffset() throws IOException {
        return sentSpelling() == null ? delegate.getTextOffset() : 0;
    }

    @Override
    public int getTextLength() throws IOException {
        String sent = sentSpelling();
        return sent == null ? delegate.getTextLength() : sent.length();
    }

    private @Nullable String sentSpelling() throws IOException {
        boolean isNan = delegate.hasToken(JsonToken.VALUE_NUMBER_FLOAT)
                && delegate.getTextCharacters()[delegate.getTextOffset()] == 'N';
        return isNan ? filter.spellingAt(delegate.currentTokenLocation().getByteOffset()) : null;
    }
}
