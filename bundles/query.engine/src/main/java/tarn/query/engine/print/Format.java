package tarn.query.engine.print;

import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import tarn.api.command.Output;
import tarn.kit.Crew;
import tarn.kit.Options;

/** How a result is printed. */
public enum Format {
    JSON("json"),
    TABLE("table"),
    JSON_LIST("json:list"),
    JSON_OUTPUT("json:output");

    private final String option;

    Format(String option) {
        this.option = option;
    }

    public static Format of(Options options) {
        List<String> names =
                Arrays.stream(values()).map(format -> format.option).toList();
        return values()[names.indexOf(options.choice("format", names.toArray(String[]::new)))];
    }

    public String contentType() {
        return this == TABLE ? Output.TEXT : Output.JSON;
    }

    public Printer printer(List<String> names, ZoneId zone, Crew crew, Printer.Target target) {
        Bytes out = new Bytes(target);
        return this == TABLE ? new TablePrinter(names, zone, out) : new JsonPrinter(this, names, zone, out, crew);
    }
}
