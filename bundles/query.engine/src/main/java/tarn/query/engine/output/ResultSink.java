package tarn.query.engine.output;

import java.io.IOException;
import java.util.List;
import tarn.api.query.QueryPlan;

/** Takes the rows of a result. */
public interface ResultSink {
    /** Discards them. */
    ResultSink DISCARD = new ResultSink() {
        @Override
        public void begin(List<QueryPlan.ResultColumn> columns) {}

        @Override
        public boolean accept(ResultPage page) {
            return true;
        }

        @Override
        public boolean hasSentRows() {
            return false;
        }
    };

    /** Called before any rows, and again if the query begins again, which voids the rows taken so far. */
    void begin(List<QueryPlan.ResultColumn> columns) throws IOException;

    /** Returns false once it wants no more. */
    boolean accept(ResultPage page) throws IOException;

    /** Whether rows have been passed on, so that the query cannot begin again. */
    boolean hasSentRows();
}
