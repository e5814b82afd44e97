package tarn.intake.json;

import java.io.IOException;
import java.util.List;
import tarn.api.load.Body;
import tarn.intake.refusal.BadRows;
import tarn.intake.rows.Pass;

/** Reads bodies into the tables of a pass. It may be asked more than once, and must give the same rows each time. */
@FunctionalInterface
public interface BodyReader {
    void read(List<Body> bodies, Syntax syntax, Pass pass, BadRows bad) throws IOException;
}
