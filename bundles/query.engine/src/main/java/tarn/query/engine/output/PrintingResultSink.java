package tarn.query.engine.output;

import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.query.QueryPlan;
import tarn.kit.concurrent.ParallelRunner;

/** A result on its way to a stream, in one of the formats. */
public final class PrintingResultSink implements ResultSink {
    private final ResultFormat format;
    private final ZoneId zone;
    private final ParallelRunner printRunner;
    private final ResultPrinter.PrintTarget target;
    private @Nullable ResultPrinter printer;
    private boolean sent;

    public PrintingResultSink(
            ResultFormat format, ZoneId zone, ParallelRunner printRunner, ResultPrinter.PrintTarget target) {
        this.format = format;
        this.zone = zone;
        this.printRunner = printRunner;
        this.target = target;
    }

    @Override
    public void begin(List<QueryPlan.ResultColumn> columns) {
        List<String> names = new ArrayList<>(columns.size());
        for (QueryPlan.ResultColumn column : columns) {
            names.add(column.name());
        }
        printer = format.newPrinter(names, zone, printRunner, () -> {
            sent = true;
            return target.open();
        });
    }

    @Override
    public boolean accept(ResultPage page) throws IOException {
        Objects.requireNonNull(printer).print(page);
        return true;
    }

    @Override
    public boolean hasSentRows() {
        return sent;
    }

    public void finish(Map<String, Object> statistics) throws IOException {
        Objects.requireNonNull(printer).finish(statistics);
    }
}
