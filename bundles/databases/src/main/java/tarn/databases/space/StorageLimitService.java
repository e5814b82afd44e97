package tarn.databases.space;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.node.Activity;
import tarn.api.node.DiskSpace;
import tarn.api.node.Home;
import tarn.api.node.Settings;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.api.wiring.Switchboard;
import tarn.databases.DatabaseRouter;
import tarn.kit.Options;
import tarn.kit.Worker;
import tarn.kit.units.QuantityFormat;

/** The commands of the storage limit, and the thread that keeps to it. */
@Component(
        immediate = true,
        service = {Commands.class, Activity.class})
public final class StorageLimitService implements Commands, Activity {
    private final DatabaseCatalog databases;
    private final Settings settings;
    private final StorageLimitEnforcer enforcer;
    private final Worker worker;

    @Activate
    public StorageLimitService(
            @Reference DatabaseRouter router,
            @Reference Switchboard switchboard,
            @Reference Settings settings,
            @Reference Home home,
            @Reference DiskSpace disk) {
        this.databases = router;
        this.settings = settings;
        enforcer = new StorageLimitEnforcer(router, router.expiry(), home, disk);
        worker = new Worker("storage-limit", () -> {
            switchboard.awaitStart();
            return switchboard.stopping() ? Duration.ofSeconds(1) : enforcer.step(StorageLimit.saved(settings));
        });
        worker.start();
    }

    @Deactivate
    public void close() {
        worker.close();
    }

    @Override
    public List<Command> commands() {
        return List.of(
                new Command(
                        Help.writes(
                                "set storage limit",
                                "where [size = [size|none]] [and free = [percent|size|none]]",
                                "Keeps the node within a size, or its disk partly free, by dropping the oldest readings.",
                                "set storage limit where size = 20GB"),
                        this::set),
                new Command(
                        Help.reads(
                                "get storage limit",
                                "[where format = json]",
                                "Shows the storage limit, what the node takes of its disk, and whether that is within it.",
                                "get storage limit"),
                        this::show));
    }

    @Override
    public List<State> states() {
        return List.of();
    }

    @Override
    public List<String> problems() {
        return StorageLimit.saved(settings).isSet()
                ? enforcer.problem().stream().toList()
                : List.of();
    }

    private Reply set(Invocation call) {
        StorageLimit limit = StorageLimit.parse(Options.of(call, "size", "free"));
        limit.save(settings);
        worker.wake();
        List<String> notes = new ArrayList<>(uncovered(limit).stream().toList());
        StorageUsage usage = enforcer.usage();
        long room = usage.databaseBytes() + usage.fileBytes() + usage.freeBytes();
        if (limit.size().isPresent() && limit.free().isEmpty() && limit.overSize(room) == 0) {
            notes.add("The disk has room for only %s, and would fill before the limit is reached. Add: and free = 10%%"
                    .formatted(QuantityFormat.formatBytes(room)));
        }
        return notes.isEmpty() ? Reply.DONE : new Reply.Text(String.join("\n", notes));
    }

    private Reply show(Invocation call) {
        Options options = Options.of(call, "format");
        StorageLimit limit = StorageLimit.saved(settings);
        StorageUsage usage = enforcer.usage();
        boolean over = limit.overSize(usage.databaseBytes() + usage.fileBytes()) > 0 || limit.underFree(usage) > 0;
        String state = !limit.isSet()
                ? "No limit is set."
                : over ? enforcer.problem().orElse("Making room.") : "Within the limit.";
        LongFunction<Object> bytes = options.json() ? Long::valueOf : QuantityFormat::formatBytes;
        Map<String, Object> figures = new LinkedHashMap<>();
        figures.put("size", limit.size().orElse("none"));
        figures.put("free", limit.free().orElse("none"));
        figures.put("databases", bytes.apply(usage.databaseBytes()));
        figures.put("archive_and_errors", bytes.apply(usage.fileBytes()));
        figures.put("disk_free", bytes.apply(usage.freeBytes()));
        figures.put("disk_size", bytes.apply(usage.diskBytes()));
        figures.put("dropped_before", enforcer.droppedBefore().orElse(""));
        figures.put(
                "state",
                state
                        + (usage.shortfall() > 0 ? " The disk is full, and writes are refused." : "")
                        + uncovered(limit).map(" "::concat).orElse(""));
        return options.json()
                ? new Reply.Json(figures)
                : new Reply.Table(
                        List.of("Name", "Value"),
                        figures.entrySet().stream()
                                .map(entry -> List.of(entry.getKey(), entry.getValue()))
                                .toList());
    }

    private Optional<String> uncovered(StorageLimit limit) {
        List<String> elsewhere = databases.connected().stream()
                .filter(database -> database.option("file").isEmpty()
                        && !DatabaseCatalog.SYSTEM_DATABASES.contains(database.name()))
                .map(Database::name)
                .toList();
        return elsewhere.isEmpty() || !limit.isSet()
                ? Optional.empty()
                : Optional.of(
                        "The limit does not cover these databases, which are in memory or on a server: %s. Give their tables a retention."
                                .formatted(String.join(", ", elsewhere)));
    }
}
