package tarn.query.engine;

import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import tarn.api.query.Plan;
import tarn.query.engine.print.Format;
import tarn.query.engine.print.Page;
import tarn.query.engine.print.Printer;

/** A result on its way to a stream, in one of the formats. */
final class PrintedResult implements ResultSink {
    private final Format format;
    private final ZoneId zone;
    private final Printer.Target target;
    private Printer printer;
    private boolean sent;

    PrintedResult(Format format, ZoneId zone, Printer.Target target) {
        this.format = format;
        this.zone = zone;
        this.target = target;
        this.printer = format.printer(List.of(), zone, target);
    }

    @Override
    public void begin(List<Plan.ResultColumn> columns) {
        printer = format.printer(columns.stream().map(Plan.ResultColumn::name).toList(), zone, () -> {
            sent = true;
            return target.open();
        });
    }

    @Override
    public boolean accept(Page page) throws IOException {
        printer.print(page);
        return true;
    }

    @Override
    public boolean sent() {
        return sent;
    }

    void finish(Map<String, Object> statistics) throws IOException {
        printer.finish(statistics);
    }
}
