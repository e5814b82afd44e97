package tarn.intake.decode;

import java.io.IOException;
import java.util.List;
import tarn.api.load.BufferedBody;
import tarn.intake.json.JsonParserConfig;
import tarn.intake.rejection.RejectedRows;
import tarn.intake.rows.ParsePass;

/** Parses bodies into the tables of a pass. It may be called more than once, and must give the same rows each time. */
@FunctionalInterface
public interface BodyReader {
    void read(List<BufferedBody> bodies, JsonParserConfig parserConfig, ParsePass pass, RejectedRows rejected)
            throws IOException;
}
