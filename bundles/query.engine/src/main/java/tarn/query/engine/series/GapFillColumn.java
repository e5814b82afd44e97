package tarn.query.engine.series;

import tarn.api.data.Block;
import tarn.api.data.Vector;

/** Computes one {@code locf} or {@code interpolate}. It is shown all rows of the result, in order. */
interface GapFillColumn {
    /** Sets the input block that the next rows refer to. */
    void setInput(Block block);

    Vector fill(FilledRows rows);
}
