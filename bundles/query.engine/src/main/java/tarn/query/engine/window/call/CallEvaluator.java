package tarn.query.engine.window.call;

import tarn.api.data.Vector;
import tarn.query.engine.window.frame.WindowBlock;

/** Computes one window call. */
interface CallEvaluator {
    /** The call's value in each row of the next block. */
    Vector evaluate(WindowBlock block);
}
