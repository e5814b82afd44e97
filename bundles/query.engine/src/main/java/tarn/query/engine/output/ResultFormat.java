package tarn.query.engine.output;

import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import tarn.api.command.Output;
import tarn.kit.Options;
import tarn.kit.concurrent.ParallelRunner;
import tarn.query.engine.output.ResultPrinter.PrintTarget;

/** The values of the {@code format} option. */
public enum ResultFormat {
    JSON("json", Output.JSON, ".json"),
    TABLE("table", Output.TEXT, ".txt"),
    JSON_LIST("json:list", Output.JSON, ".json"),
    JSON_OUTPUT("json:output", Output.JSON, ".json"),
    CSV("csv", "text/csv; charset=utf-8", ".csv");

    private final String option;
    private final String contentType;
    private final String fileExtension;

    ResultFormat(String option, String contentType, String fileExtension) {
        this.contentType = contentType;
        this.fileExtension = fileExtension;
        this.option = option;
    }

    public static ResultFormat of(Options options) {
        List<String> names =
                Arrays.stream(values()).map(format -> format.option).toList();
        return values()[names.indexOf(options.choice("format", names.toArray(String[]::new)))];
    }

    public String contentType() {
        return contentType;
    }

    public String fileExtension() {
        return fileExtension;
    }

    /** Whether statistics can follow the rows. */
    public boolean hasStatistics() {
        return this != CSV;
    }

    ResultPrinter newPrinter(List<String> names, ZoneId zone, ParallelRunner printRunner, PrintTarget target) {
        PrintBuffer out = new PrintBuffer(target);
        return switch (this) {
            case JSON, JSON_LIST, JSON_OUTPUT -> new JsonResultPrinter(this, names, zone, out, printRunner);
            case TABLE -> new TextTablePrinter(names, zone, out);
            case CSV -> new CsvResultPrinter(names, zone, out, printRunner);
        };
    }
}
