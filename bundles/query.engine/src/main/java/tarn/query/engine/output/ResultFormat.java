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
    JSON("json"),
    TABLE("table"),
    JSON_LIST("json:list"),
    JSON_OUTPUT("json:output");

    private final String option;

    ResultFormat(String option) {
        this.option = option;
    }

    public static ResultFormat of(Options options) {
        List<String> names =
                Arrays.stream(values()).map(format -> format.option).toList();
        return values()[names.indexOf(options.choice("format", names.toArray(String[]::new)))];
    }

    public String contentType() {
        return this == TABLE ? Output.TEXT : Output.JSON;
    }

    ResultPrinter newPrinter(List<String> names, ZoneId zone, ParallelRunner printRunner, PrintTarget target) {
        PrintBuffer out = new PrintBuffer(target);
        return this == TABLE
                ? new TextTablePrinter(names, zone, out)
                : new JsonResultPrinter(this, names, zone, out, printRunner);
    }
}
