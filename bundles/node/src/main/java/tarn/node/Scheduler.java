package tarn.node;

import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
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
    private static final Duration LONGEST_REST = Duration.ofSeconds(30);

    private final Settings settings;
    private final CommandDispatcher dispatcher;
    private final OwnerRights owners;
    private final ErrorLog errors;
    /** By task name: the count of runs, and the last one's result. Kept across updates. */
    private final Map<String, List<String>> history;

    private final TaskTimer timer;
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
        history = switchboard.retain("node.task.results", ConcurrentHashMap::new);
        timer = new TaskTimer(settings, switchboard);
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
        return runs == null ? "" : runs.get(1);
    }

    /** The next run as today's wall clock would show it. */
    Instant due(Task task) {
        Duration left = timer.untilDue(task);
        return Instant.now().plus(left.isNegative() ? Duration.ZERO : left);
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
        for (Task task : tasks) {
            if (timer.untilDue(task).compareTo(Duration.ZERO) <= 0 && !worker.closed() && isCurrent(task)) {
                run(task);
            }
        }
        return Stream.concat(tasks.stream().filter(this::isCurrent).map(timer::untilDue), Stream.of(LONGEST_REST))
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    private void run(Task task) {
        long began = System.nanoTime();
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
        noteRun(task, began, result);
    }

    /** A run that a stop cut short does not count, so it is repeated. */
    private synchronized void noteRun(Task task, long began, String result) {
        if (isCurrent(task) && !worker.closed()) {
            history.put(task.name(), List.of(Long.toString(runs(task) + 1), result));
            timer.noteRun(task, began);
        }
    }

    private boolean isCurrent(Task task) {
        return find(task.name()).equals(Optional.of(task));
    }

    private void forgetRuns(String name) {
        history.remove(name);
        timer.forget(name);
    }
}
