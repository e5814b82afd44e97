package tarn.intake.json;

import java.io.IOException;

/** A value is longer than the current {@link JsonParserConfig} allows. */
public final class ValueTooLongException extends IOException {
    private static final long serialVersionUID = 1L;
}
