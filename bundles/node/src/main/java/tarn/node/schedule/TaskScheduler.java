package tarn.node.schedule;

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
import tarn.node.dispatch.LocalDispatcher;
import tarn.node.script.OwnerRightsResolver;
import tarn.node.script.TaskScriptDigests;

/** Runs the saved tasks when they are due, one at a time. */
final class TaskScheduler implements AutoCloseable {
    private static final String TASKS_KIND = "node.task";
    private static final Duration MAX_SLEEP = Duration.ofSeconds(30);

    private final Settings settings;
    private final LocalDispatcher dispatcher;
    private final OwnerRightsResolver owners;
    private final ErrorLog errors;
    /** Each task's run count and last result, by name. Retained across updates, so it holds only JDK types. */
    private final Map<String, List<String>> history;

    private final TaskTimer timer;
    private final TaskScriptDigests scriptDigests;
    private final Cancellation cancellation = new Cancellation();
    private final Worker worker = new Worker("scheduler", this::runDueTasks);

    TaskScheduler(
            Settings settings,
            Switchboard switchboard,
            LocalDispatcher dispatcher,
            OwnerRightsResolver owners,
            ErrorLog errors) {
        this.owners = owners;
        this.settings = settings;
        this.dispatcher = dispatcher;
        this.errors = errors;
        history = switchboard.retain("node.task.results", ConcurrentHashMap::new);
        timer = new TaskTimer(settings, switchboard);
        scriptDigests = new TaskScriptDigests(settings);
        worker.start();
    }

    List<ScheduledTask> tasks() {
        return settings.all(TASKS_KIND).entrySet().stream()
                .map(saved -> ScheduledTask.fromSettings(saved.getKey(), saved.getValue()))
                .toList();
    }

    Optional<ScheduledTask> find(String name) {
        return settings.find(TASKS_KIND, name).map(saved -> ScheduledTask.fromSettings(name, saved));
    }

    /** Adds a task, or replaces the one with its name. An unchanged task keeps its next run time. */
    synchronized void put(ScheduledTask task) {
        scriptDigests.remove(task.name());
        if (!find(task.name()).equals(Optional.of(task))) {
            settings.put(TASKS_KIND, task.name(), task.toSettings());
            clearHistory(task.name());
            worker.wake();
        }
    }

    synchronized void remove(String name) {
        settings.remove(TASKS_KIND, name);
        scriptDigests.remove(name);
        clearHistory(name);
    }

    long runCount(ScheduledTask task) {
        List<String> runs = history.get(task.name());
        return runs == null ? 0 : Long.parseLong(runs.get(0));
    }

    String lastResult(ScheduledTask task) {
        if (task.isStopped()) {
            return "Stopped. " + task.stopReason();
        }
        List<String> runs = history.get(task.name());
        return runs == null ? "" : runs.get(1);
    }

    /** The time of the next run, by the current wall clock. */
    Instant nextRunTime(ScheduledTask task) {
        Duration remaining = timer.untilDue(task);
        return Instant.now().plus(remaining.isNegative() ? Duration.ZERO : remaining);
    }

    @Override
    public void close() {
        cancellation.cancel(new TarnException(ErrorCode.CANCELLED, "The scheduler is stopping."));
        worker.close();
    }

    /** Stops the tasks of local users who have lost the right to run them. Remote owners are checked at each run. */
    void stopUnauthorizedTasks() {
        tasks().stream()
                .filter(task ->
                        !task.isStopped() && task.owner().origin().node().isEmpty())
                .forEach(this::authorizeOrStop);
    }

    /**
     * Returns the owner with its current rights. If those are not enough, the task is stopped permanently, since the
     * user name could be given to someone else.
     */
    private Optional<Caller> authorizeOrStop(ScheduledTask task) {
        try {
            Caller owner = owners.withCurrentRights(task.owner());
            owner.checkRight(dispatcher.requiredRight(task.command()), "Its command");
            return Optional.of(owner);
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.FORBIDDEN) {
                throw failure;
            }
            stop(task, failure.getMessage());
            return Optional.empty();
        }
    }

    private synchronized void stop(ScheduledTask task, String reason) {
        if (isCurrent(task)) {
            settings.put(TASKS_KIND, task.name(), task.withStopReason(reason).toSettings());
            errors.add("The task '" + task.name() + "' has stopped. " + reason + " To resume it, schedule it again.");
        }
    }

    private Duration runDueTasks() {
        List<ScheduledTask> tasks =
                tasks().stream().filter(task -> !task.isStopped()).toList();
        if (!tasks.isEmpty() && dispatcher.waitingFor().isPresent()) {
            return Duration.ofMillis(200);
        }
        for (ScheduledTask task : tasks) {
            if (timer.untilDue(task).compareTo(Duration.ZERO) <= 0 && !worker.closed() && isCurrent(task)) {
                run(task);
            }
        }
        return Stream.concat(tasks.stream().filter(this::isCurrent).map(timer::untilDue), Stream.of(MAX_SLEEP))
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    private void run(ScheduledTask task) {
        long startNanos = System.nanoTime();
        Output discarded = (contentType, headers) -> OutputStream.nullOutputStream();
        String result = "Success";
        try {
            Optional<Caller> owner = authorizeOrStop(task);
            if (owner.isEmpty()) {
                return;
            }
            dispatcher.run(new Request(
                    task.command(),
                    owner.get(),
                    false,
                    Map.of(),
                    InputStream.nullInputStream(),
                    discarded,
                    cancellation));
        } catch (TarnException failure) {
            result = String.valueOf(failure.getMessage());
            if (!result.equals(lastResult(task)) && !worker.closed()) {
                errors.add("The task '" + task.name() + "' failed. " + result);
            }
        }
        recordRun(task, startNanos, result);
    }

    /** A run that was interrupted by shutdown is not recorded, so it is repeated. */
    private synchronized void recordRun(ScheduledTask task, long startNanos, String result) {
        if (isCurrent(task) && !worker.closed()) {
            history.put(task.name(), List.of(Long.toString(runCount(task) + 1), result));
            timer.recordRun(task, startNanos);
        }
    }

    private boolean isCurrent(ScheduledTask task) {
        return find(task.name()).equals(Optional.of(task));
    }

    private void clearHistory(String name) {
        history.remove(name);
        timer.remove(name);
    }
}
