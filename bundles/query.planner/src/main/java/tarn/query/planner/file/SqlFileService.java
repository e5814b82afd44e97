package tarn.query.planner.file;

import java.io.IOException;
import java.io.Reader;
import java.time.ZoneId;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.decode.DecoderInput;
import tarn.api.sql.SqlFileParser;
import tarn.api.sql.SqlFileSink;
import tarn.api.wiring.Switchboard;
import tarn.kit.function.FunctionLender;
import tarn.query.planner.parse.SqlParser;

/** Reads SQL files for the intake. */
@Component(immediate = true, service = SqlFileParser.class)
public final class SqlFileService implements SqlFileParser {
    private final FunctionLender functions;

    @Activate
    public SqlFileService(@Reference Switchboard switchboard) {
        functions = new FunctionLender(switchboard);
    }

    @Override
    public void parse(DecoderInput input, String table, ZoneId zone, SqlFileSink sink) throws IOException {
        SqlParser parser = new SqlParser(
                name -> {
                    throw TablelessContext.noTables();
                },
                input.limits().nesting());
        try (Reader text = input.openText()) {
            new SqlFileReader(
                            new SqlFileWindow(input, text),
                            parser,
                            new FileValueEvaluator(functions, zone),
                            table,
                            sink,
                            input.limits().columns())
                    .readStatements();
        }
    }
}
