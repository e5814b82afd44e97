package tarn.query.engine;

import java.io.IOException;
import java.util.List;
import tarn.api.query.Plan;
import tarn.query.engine.print.Page;

/** Takes the rows of a result. */
interface ResultSink {
    /** Discards them. */
    ResultSink NONE = new ResultSink() {
        @Override
        public void begin(List<Plan.ResultColumn> columns) {}

        @Override
        public boolean accept(Page page) {
            return true;
        }

        @Override
        public boolean sent() {
            return false;
        }
    };

    /** Called before any rows, and again if the query begins again, which voids the rows taken so far. */
    void begin(List<Plan.ResultColumn> columns) throws IOException;

    /** Returns false once it wants no more. */
    boolean accept(Page page) throws IOException;

    /** Whether rows have been passed on, so that the query cannot begin again. */
    boolean sent();
}
