package tarn.query.engine.output;

import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.sql.QueryPlan.ResultColumn;
import tarn.kit.concurrent.ParallelRunner;
import tarn.query.engine.output.ResultPrinter.PrintTarget;

/** Prints a result to a stream in a {@link ResultFormat}. */
public final class PrintingResultSink implements ResultSink {
    private final ResultFormat format;
    private final ZoneId zone;
    private final ParallelRunner printRunner;
    private final PrintTarget target;
    private @Nullable ResultPrinter printer;
    private boolean sent;

    public PrintingResultSink(ResultFormat format, ZoneId zone, ParallelRunner printRunner, PrintTarget target) {
        this.format = format;
        this.zone = zone;
        this.printRunner = printRunner;
        this.target = target;
    }

    @Override
    public void begin(List<ResultColumn> columns) {
        List<String> names = new ArrayList<>(columns.size());
        for (ResultColumn column : columns) {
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
