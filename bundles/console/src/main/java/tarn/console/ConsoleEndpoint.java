package tarn.console;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.osgi.service.component.annotations.Component;
import tarn.api.command.Output;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;

/** Serves the web console's static files. The pages get their data by REST commands, with the user's own rights. */
@Component(immediate = true, service = Endpoint.class)
public final class ConsoleEndpoint implements Endpoint {
    private static final String ROOT = "/console/";
    private static final Pattern FILE = Pattern.compile(ROOT + "(?:[a-z]+/)?[\\w-][\\w.-]*\\.(html|js|css|svg)");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");
    /** Trusted Types make the browser refuse any text that a script would turn into markup. */
    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
                    + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
            "Cache-Control",
            "no-cache",
            "Referrer-Policy",
            "same-origin");

    @Override
    public List<Route> routes() {
        return List.of(
                Route.rest("GET", ROOT + "*", Right.READER).confining(),
                Route.rest("GET", "/console", Right.READER).confining(),
                Route.rest("GET", "/", Right.READER).confining().when("accept", "text/html"));
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        String path = exchange.path();
        if (!path.startsWith(ROOT)) {
            exchange.reply(302, Output.TEXT, Map.of("Location", ROOT), new byte[0]);
            return;
        }
        Matcher file = FILE.matcher(path.equals(ROOT) ? ROOT + "index.html" : path);
        try (InputStream content = file.matches() ? ConsoleEndpoint.class.getResourceAsStream(file.group()) : null) {
            if (content == null) {
                throw new TarnException(ErrorCode.NOT_FOUND, "The console has no such file. It starts at " + ROOT);
            }
            exchange.reply(200, TYPES.get(file.group(1)) + "; charset=utf-8", HEADERS, content.readAllBytes());
        }
    }
}
