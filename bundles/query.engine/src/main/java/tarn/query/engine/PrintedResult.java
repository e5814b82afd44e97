package tarn.query.engine;

import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.query.Plan;
import tarn.kit.Crew;
import tarn.query.engine.print.Format;
import tarn.query.engine.print.Page;
import tarn.query.engine.print.Printer;

/** A result on its way to a stream, in one of the formats. */
final class PrintedResult implements ResultSink {
    private final Format format;
    private final ZoneId zone;
    private final Crew crew;
    private final Printer.Target target;
    private @Nullable Printer printer;
    private boolean sent;

    PrintedResult(Format format, ZoneId zone, Crew crew, Printer.Target target) {
        this.format = format;
        this.zone = zone;
        this.crew = crew;
        this.target = target;
    }

    @Override
    public void begin(List<Plan.ResultColumn> columns) {
        List<String> names = new ArrayList<>(columns.size());
        for (Plan.ResultColumn column : columns) {
            names.add(column.name());
        }
        printer = format.printer(names, zone, crew, () -> {
            sent = true;
            return target.open();
        });
    }

    @Override
    public boolean accept(Page page) throws IOException {
        Objects.requireNonNull(printer).print(page);
        return true;
    }

    @Override
    public boolean sent() {
        return sent;
    }

    void finish(Map<String, Object> statistics) throws IOException {
        Objects.requireNonNull(printer).finish(statistics);
    }
}
