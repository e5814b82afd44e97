package tarn.ingest.rest;

import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Output;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.load.IngestRequest;
import tarn.api.load.RowIntake;
import tarn.kit.load.LoadReplyEncoder;

/** Handles PUT: the body holds the rows, and the headers name their database and table. */
@Component(immediate = true, service = Endpoint.class)
public final class PutEndpoint implements Endpoint {
    private static final List<Route> ROUTES =
            List.of(Route.rest("PUT", "/*", Right.SENDER).confining());

    private final RowIntake intake;

    @Activate
    public PutEndpoint(@Reference RowIntake intake) {
        this.intake = intake;
    }

    @Override
    public List<Route> routes() {
        return ROUTES;
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        choiceHeader(exchange, "type", "json");
        String instructions =
                exchange.header("instructions").orElse(IngestRequest.NONE).strip();
        boolean mapped = !instructions.equals(IngestRequest.NONE);
        IngestRequest request = new IngestRequest(
                nameHeader(exchange, "dbms", mapped),
                nameHeader(exchange, "table", mapped),
                choiceHeader(exchange, "mode", "file", "streaming").equals("streaming"),
                exchange.header("source").orElse(IngestRequest.NONE),
                instructions,
                ZoneId.systemDefault(),
                null,
                exchange.caller());
        exchange.reply(200, Output.JSON, Map.of(), LoadReplyEncoder.encode(intake.ingest(request, exchange.body())));
    }

    /** The header is optional with a mapping policy, which may name the database and the table itself. */
    private static String nameHeader(Exchange exchange, String header, boolean mapped) {
        String name = exchange.header(header).orElse("");
        if (name.isEmpty() && !mapped) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "The header '" + header + "' is missing. A PUT names the dbms and the table that its rows go to.");
        }
        return name;
    }

    /** The choice that a header names, in any case. The first choice is the default. */
    private static String choiceHeader(Exchange exchange, String header, String... choices) {
        String value = exchange.header(header).orElse(choices[0]).strip();
        for (String choice : choices) {
            if (choice.equalsIgnoreCase(value)) {
                return choice;
            }
        }
        throw new TarnException(
                ErrorCode.BAD_OPTION,
                "The header '" + header + "' must be " + String.join(" or ", choices) + ", not '" + value + "'.");
    }
}
