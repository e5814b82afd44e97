package tarn.intake.json;

import java.io.IOException;

/** A value is longer than the current {@link Syntax} allows. */
public final class LongValue extends IOException {
    private static final long serialVersionUID = 1L;
}
