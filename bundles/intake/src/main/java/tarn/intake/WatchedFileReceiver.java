package tarn.intake;

import java.io.IOException;
import java.io.InputStream;
import tarn.api.data.Schema;
import tarn.api.load.BufferedBody;
import tarn.api.load.IngestRequest;
import tarn.api.node.Home;
import tarn.intake.body.BodyBuffer;
import tarn.intake.body.IntakeMemory;
import tarn.intake.rows.TargetTable;
import tarn.intake.sql.SqlFileConverter;
import tarn.intake.watch.WatchedFileLoader;
import tarn.kit.schema.IdentifierRules;

/** Loads the files of the watch directory, and turns SQL files into rows first. */
final class WatchedFileReceiver implements WatchedFileLoader {
    private final BodyReceiver receiver;
    private final BatchDispatcher dispatcher;
    private final BodyParser parser;
    private final IntakeMemory budget;
    private final Home home;

    WatchedFileReceiver(
            BodyReceiver receiver, BatchDispatcher dispatcher, BodyParser parser, IntakeMemory budget, Home home) {
        this.receiver = receiver;
        this.dispatcher = dispatcher;
        this.parser = parser;
        this.budget = budget;
        this.home = home;
    }

    @Override
    public boolean isAcceptingRows() {
        return dispatcher.isAcceptingRows();
    }

    @Override
    public void load(IngestRequest request, InputStream content, boolean sql, ClaimedContentId contentId)
            throws IOException {
        FileLoad file = new FileLoad(contentId.id(), false);
        if (!sql) {
            receiver.receiveFile(request, Schema.EMPTY, content, file);
            return;
        }
        TargetTable target = new TargetTable(
                IdentifierRules.database(request.dbms()), IdentifierRules.table(request.table()), request.source());
        Schema existing = dispatcher.schema(target, dispatcher.shouldForward(request));
        try (BodyBuffer json = new BodyBuffer(budget, home)) {
            Schema declared = SqlFileConverter.toJson(
                    content,
                    target.table(),
                    existing,
                    contentId.claimedAtMicros(),
                    parser.defaultConfig().forLargeRows(),
                    json);
            try (BufferedBody body = json.toBody();
                    InputStream rows = body.open()) {
                receiver.receiveFile(request, declared, rows, file);
            }
        }
    }
}
