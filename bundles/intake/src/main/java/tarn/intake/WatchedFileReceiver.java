package tarn.intake;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import tarn.api.decode.InputOptions;
import tarn.api.decode.RowSink;
import tarn.api.load.IngestRequest;
import tarn.api.sql.SqlFileParser;
import tarn.intake.IngestJobFactory.CheckedRequest;
import tarn.intake.decode.BodyDecoder;
import tarn.intake.json.JsonParserConfig;
import tarn.intake.rows.TargetTable;
import tarn.intake.sql.SqlFileDecoder;
import tarn.intake.watch.WatchedFileLoader;

/** Gives the files of the watch directory to the pipeline, or to their decoder alone. */
final class WatchedFileReceiver implements WatchedFileLoader {
    private final BodyReceiver receiver;
    private final IngestJobFactory jobs;
    private final BatchDispatcher dispatcher;
    private final BodyParser parser;
    private final SqlFileParser sqlParser;

    WatchedFileReceiver(
            BodyReceiver receiver,
            IngestJobFactory jobs,
            BatchDispatcher dispatcher,
            BodyParser parser,
            SqlFileParser sqlParser) {
        this.receiver = receiver;
        this.jobs = jobs;
        this.dispatcher = dispatcher;
        this.parser = parser;
        this.sqlParser = sqlParser;
    }

    @Override
    public boolean isAcceptingRows() {
        return dispatcher.isAcceptingRows();
    }

    @Override
    public Map<String, String> load(IngestRequest request, InputStream content, String id, boolean skipsBrokenLines)
            throws IOException {
        boolean sql = request.input().format().equals(SqlFileDecoder.FORMAT.name());
        return receiver.receiveFile(
                sql ? checkSql(request) : check(request), content, new FileLoad(id, skipsBrokenLines));
    }

    @Override
    public long countBadRows(IngestRequest request, InputStream content) throws IOException {
        return receiver.preview(request, content).rejected();
    }

    @Override
    public void decode(IngestRequest request, InputStream content, RowSink sink) throws IOException {
        CheckedRequest checked = check(request);
        receiver.withText(checked, content, (body, hash) -> {
            checked.decoder().decode(body, limits(), sink);
            return sink;
        });
    }

    @Override
    public boolean continues(IngestRequest request, InputStream content, String preamble) throws IOException {
        CheckedRequest checked = check(request);
        return receiver.withText(
                checked, content, (body, hash) -> checked.decoder().continues(body, limits(), preamble));
    }

    @Override
    public Charset charsetOf(IngestRequest request) {
        return check(request).charset();
    }

    private CheckedRequest check(IngestRequest request) {
        return jobs.check(request, jobs.findMapping(request));
    }

    /** SQL has the options of JSON, and a decoder for each file, since its rows depend on the table's columns. */
    private CheckedRequest checkSql(IngestRequest sent) {
        CheckedRequest checked =
                check(sent.withInput(InputOptions.JSON.withAll(sent.input().values())));
        IngestRequest request = checked.request();
        TargetTable target = new TargetTable(request.dbms(), request.table(), request.source());
        SqlFileDecoder decoder = new SqlFileDecoder(
                sqlParser,
                target.table(),
                dispatcher.schema(target, dispatcher.shouldForward(request)),
                request.zone());
        return new CheckedRequest(
                request, null, new BodyDecoder(decoder, decoder.format(), sent.input()), checked.charset(), List.of());
    }

    private JsonParserConfig limits() {
        return parser.defaultConfig().forLargeRows();
    }
}
