package tarn.api.sql;

import java.io.IOException;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.decode.DecoderInput;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.wiring.ProvidedBy;

/** Reads the rows of a file of SQL: INSERT statements, or a dump of one table. */
@ProviderType
@ProvidedBy("tarn.query.planner")
public interface SqlFileParser {
    /**
     * Passes the file's rows to a sink.
     *
     * @param table the only table that the file may name
     * @param zone the zone of times that an expression spells without one
     */
    void parse(DecoderInput input, String table, ZoneId zone, SqlFileSink sink) throws IOException;

    /**
     * The error that refuses a whole file.
     *
     * @param cause an EOFException tells the watch directory that more text may mend the file
     */
    static TarnException refusal(long line, String reason, @Nullable Throwable cause) {
        return new TarnException(
                ErrorCode.BAD_DATA,
                "The SQL at line " + line + " cannot be loaded: " + reason + (reason.endsWith(".") ? "" : ".")
                        + " Nothing was stored.",
                cause);
    }
}
