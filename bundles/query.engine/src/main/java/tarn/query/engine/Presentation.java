package tarn.query.engine;

import java.util.List;
import java.util.Optional;
import tarn.api.command.Caller;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.Names;
import tarn.kit.Options;
import tarn.query.engine.print.Format;

/**
 * The options of {@code sql} that decide how the result looks and where it goes.
 *
 * @param table the output table in {@code system_query}, which is dropped after the query unless it is to be kept
 */
record Presentation(
        Format format, boolean stat, String dest, boolean keep, Optional<String> table, Optional<String> file) {
    static final List<String> KEYS = List.of("format", "stat", "drop", "table", "dest", "file");

    /** Whether the result leaves something on the node. */
    boolean writes() {
        return keep || table.isPresent() || dest.equals("file");
    }

    static Presentation of(Options options, Caller caller) {
        String dest = options.choice("dest", "rest", "stdout", "dbms", "file");
        boolean keep = !options.flag("drop", !dest.equals("dbms"));
        Optional<String> table = options.find("table").map(Names::table);
        Optional<String> file = options.find("file");
        if (dest.equals("dbms") && !keep) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION, "With dest=dbms and drop=true the result would go nowhere. Leave out drop.");
        }
        if (file.isPresent() && !dest.equals("file")) {
            throw new TarnException(ErrorCode.BAD_OPTION, "file= names the output of dest=file. Add that option.");
        }
        if (keep || table.isPresent() || !dest.equals("rest")) {
            caller.checkRight(Right.WRITER, "Writing a result on the node with drop=false, table= or dest=");
            if (caller.confined()) {
                throw caller.outsideDatabases("keep a result on the node with drop=false, table= or dest=");
            }
        }
        return new Presentation(Format.of(options), options.flag("stat", true), dest, keep, table, file);
    }
}
