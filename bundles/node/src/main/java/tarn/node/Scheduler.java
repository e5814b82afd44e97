package tarn.node;

import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Output;
import tarn.api.command.Request;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.ErrorLog;
import tarn.api.node.Settings;
import tarn.api.wiring.Switchboard;
import tarn.kit.Worker;

/** Runs the saved tasks when they are due, one at a time. */
final class Scheduler implements AutoCloseable {
    private static final String TASKS = "node.task";
    private static final String LAST_RUNS = "node.task.run";
    /** A task with a shorter period just runs again after a restart, which spares the disk a write for each run. */
    private static final Duration REMEMBERED_FROM = Duration.ofMinutes(1);
    /** Resting no longer than this lets the scheduler notice a change of the clock. */
    private static final Duration LONGEST_REST = Duration.ofSeconds(30);

    private final Settings settings;
    private final CommandDispatcher dispatcher;
    private final OwnerRights owners;
    private final ErrorLog errors;
    /** By task name: the count of runs, the time of the last one, and its result. Kept across updates. */
    private final Map<String, List<String>> history;

    private final Cancellation stopping = new Cancellation();
    private final Worker worker = new Worker("scheduler", this::runDueTasks);

    Scheduler(
            Settings settings,
            Switchboard switchboard,
            CommandDispatcher dispatcher,
            OwnerRights owners,
            ErrorLog errors) {
        this.owners = owners;
        this.settings = settings;
        this.dispatcher = dispatcher;
        this.errors = errors;
        history = switchboard.retain("node.task.history", ConcurrentHashMap::new);
        worker.start();
    }

    List<Task> tasks() {
        return settings.all(TASKS).entrySet().stream()
                .map(saved -> Task.of(saved.getKey(), saved.getValue()))
                .toList();
    }

    Optional<Task> find(String name) {
        return settings.find(TASKS, name).map(saved -> Task.of(name, saved));
    }

    /** Adds a task, or replaces the one of its name. The same task again keeps its rhythm. */
    synchronized void put(Task task) {
        new ScriptDigests(settings).forget(task.name());
        if (!find(task.name()).equals(Optional.of(task))) {
            settings.put(TASKS, task.name(), task.saved());
            forgetRuns(task.name());
            worker.wake();
        }
    }

    synchronized void remove(String name) {
        settings.remove(TASKS, name);
        new ScriptDigests(settings).forget(name);
        forgetRuns(name);
    }

    long runs(Task task) {
        List<String> runs = history.get(task.name());
        return runs == null ? 0 : Long.parseLong(runs.get(0));
    }

    String lastResult(Task task) {
        if (!task.stopped().isEmpty()) {
            return "Stopped. " + task.stopped();
        }
        List<String> runs = history.get(task.name());
        return runs == null ? "" : runs.get(2);
    }

    /** A last run that lies ahead means that the clock was set back, and the task is due. */
    Instant due(Task task, Instant now) {
        return Optional.ofNullable(history.get(task.name()))
                .map(runs -> runs.get(1))
                .or(() -> settings.find(LAST_RUNS, task.name()).map(saved -> saved.get("time")))
                .map(Instant::parse)
                .filter(last -> !last.isAfter(now))
                .map(last -> last.plus(task.period()))
                .orElse(now);
    }

    @Override
    public void close() {
        stopping.cancel(new TarnException(ErrorCode.CANCELLED, "The scheduler is stopping."));
        worker.close();
    }

    /** Stops the tasks of this node's users who may no longer run them. Other nodes are asked before each run. */
    void reviewOwners() {
        tasks().stream()
                .filter(task ->
                        task.stopped().isEmpty() && task.owner().origin().node().isEmpty())
                .forEach(this::ownerOf);
    }

    /** The owner as it is now. If it has lost the right, the task stops for good: its name may pass to someone else. */
    private Optional<Caller> ownerOf(Task task) {
        try {
            Caller owner = owners.current(task.owner());
            owner.checkRight(dispatcher.rightFor(task.command()), "Its command");
            return Optional.of(owner);
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.FORBIDDEN) {
                throw failure;
            }
            stop(task, failure.getMessage());
            return Optional.empty();
        }
    }

    private synchronized void stop(Task task, String reason) {
        if (isCurrent(task)) {
            settings.put(TASKS, task.name(), task.stoppedBecause(reason).saved());
            errors.add("The task '" + task.name() + "' has stopped. " + reason + " To resume it, schedule it again.");
        }
    }

    private Duration runDueTasks() {
        List<Task> tasks =
                tasks().stream().filter(task -> task.stopped().isEmpty()).toList();
        if (!tasks.isEmpty() && dispatcher.waitingFor().isPresent()) {
            return Duration.ofMillis(200);
        }
        Instant wakeAt = Instant.now().plus(LONGEST_REST);
        for (Task task : tasks) {
            Instant now = Instant.now();
            if (!due(task, now).isAfter(now) && !worker.closed() && isCurrent(task)) {
                run(task, now);
            }
            Instant next = due(task, Instant.now());
            wakeAt = next.isBefore(wakeAt) ? next : wakeAt;
        }
        return Duration.between(Instant.now(), wakeAt);
    }

    private void run(Task task, Instant now) {
        Output discarded = (contentType, headers) -> OutputStream.nullOutputStream();
        String result = "Success";
        try {
            Optional<Caller> owner = ownerOf(task);
            if (owner.isEmpty()) {
                return;
            }
            dispatcher.run(new Request(
                    task.command(), owner.get(), false, Map.of(), InputStream.nullInputStream(), discarded, stopping));
        } catch (TarnException failure) {
            result = String.valueOf(failure.getMessage());
            if (!result.equals(lastResult(task)) && !worker.closed()) {
                errors.add("The task '" + task.name() + "' failed. " + result);
            }
        }
        noteRun(task, now, result);
    }

    /** A run that a stop cut short does not count, so it is repeated. */
    private synchronized void noteRun(Task task, Instant time, String result) {
        if (isCurrent(task) && !worker.closed()) {
            history.put(task.name(), List.of(Long.toString(runs(task) + 1), time.toString(), result));
            if (task.period().compareTo(REMEMBERED_FROM) >= 0) {
                settings.put(LAST_RUNS, task.name(), Map.of("time", time.toString()));
            }
        }
    }

    private boolean isCurrent(Task task) {
        return find(task.name()).equals(Optional.of(task));
    }

    private void forgetRuns(String name) {
        history.remove(name);
        settings.remove(LAST_RUNS, name);
    }
}
