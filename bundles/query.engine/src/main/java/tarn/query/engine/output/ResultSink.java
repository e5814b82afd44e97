package tarn.query.engine.output;

import java.io.IOException;
import java.util.List;
import tarn.api.sql.QueryPlan.ResultColumn;

/** Receives the rows of a result. */
public interface ResultSink {
    /** Discards the rows. */
    ResultSink DISCARD = new ResultSink() {
        @Override
        public void begin(List<ResultColumn> columns) {}

        @Override
        public boolean accept(ResultPage page) {
            return true;
        }

        @Override
        public boolean hasSentRows() {
            return false;
        }
    };

    /**
     * Called before the first row, and again when the query restarts. The sink must then discard the rows that it
     * holds.
     */
    void begin(List<ResultColumn> columns) throws IOException;

    /** Returns false if the sink needs no more rows. */
    boolean accept(ResultPage page) throws IOException;

    /** Whether rows have been passed on, after which the query cannot restart. */
    boolean hasSentRows();
}
