package tarn.node.schedule;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.access.AccountListener;
import tarn.api.command.Caller;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Activity;
import tarn.api.wiring.Switchboard;
import tarn.kit.Options;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.io.ContentHash;
import tarn.node.dictionary.NodeDictionary;
import tarn.node.dictionary.VariableAssignment;
import tarn.node.dispatch.LocalDispatcher;
import tarn.node.home.SettingsFile;
import tarn.node.log.InMemoryErrorLog;
import tarn.node.log.TableCellFormat;
import tarn.node.script.OwnerRightsResolver;

/** Commands that add, list and remove scheduled tasks. */
@Component(
        immediate = true,
        service = {Commands.class, Activity.class, AccountListener.class})
public final class ScheduleCommands implements Commands, Activity, AccountListener, AutoCloseable {
    private static final String EXAMPLE = "schedule time = 1 day and name = tidy task delete archive where days = 30";
    private static final Duration MIN_PERIOD = Duration.ofMillis(100);
    private static final Duration MAX_PERIOD = Duration.ofDays(3_660);
    private static final int MAX_TASKS = 1_000;

    private final LocalDispatcher dispatcher;
    private final NodeDictionary dictionary;
    private final TaskScheduler scheduler;
    private final List<Command> commands = List.of(
            new Command(
                    Help.writes(
                            "schedule",
                            "time = [period] [and name = [name]] task [command]",
                            "Runs a command now and after each period, with the caller's rights. The task is saved.",
                            EXAMPLE),
                    this::schedule),
            new Command(
                    Help.reads(
                            "get scheduler",
                            "[where format = json]",
                            "Lists the scheduled tasks and how each last ended.",
                            "get scheduler"),
                    this::list),
            new Command(
                    Help.writes(
                            "task remove",
                            "where name = [name]",
                            "Removes a scheduled task.",
                            "task remove where name = tidy"),
                    this::remove),
            new Command(
                    Help.writes("exit scheduler", "", "Removes every scheduled task.", "exit scheduler"),
                    this::removeAll),
            new Command(
                    Help.writes(
                            "run scheduler",
                            "[1]",
                            "Confirms that the scheduler is running. It starts with the node.",
                            "run scheduler 1"),
                    call -> {
                        parseOptions(call.arguments(), call);
                        return Reply.DONE;
                    }));

    @Activate
    public ScheduleCommands(
            @Reference SettingsFile settings,
            @Reference Switchboard switchboard,
            @Reference LocalDispatcher dispatcher,
            @Reference NodeDictionary dictionary,
            @Reference OwnerRightsResolver owners,
            @Reference InMemoryErrorLog errors) {
        this.dispatcher = dispatcher;
        this.dictionary = dictionary;
        scheduler = new TaskScheduler(settings, switchboard, dispatcher, owners, errors);
    }

    @Override
    public List<Command> commands() {
        return commands;
    }

    @Override
    public List<State> states() {
        return List.of(
                new State("Scheduler", true, "Tasks: " + scheduler.tasks().size()));
    }

    @Override
    public void accountsChanged() {
        scheduler.stopUnauthorizedTasks();
    }

    @Override
    @Deactivate
    public void close() {
        scheduler.close();
    }

    private Reply schedule(Invocation call) {
        String text = call.arguments();
        int keyword = findTaskKeyword(text);
        Options options = parseOptions(text.substring(0, keyword), call, "time", "name");
        options.require("time");
        Duration period = options.duration("time").orElseThrow();
        if (period.compareTo(MIN_PERIOD) < 0 || period.compareTo(MAX_PERIOD) > 0) {
            throw new TarnException(ErrorCode.BAD_OPTION, "A task's time must be from 0.1 seconds to 10 years.");
        }
        String command = VariableAssignment.stripAngleBrackets(text.substring(keyword + "task".length()));
        dispatcher.checkRunnable(command, call.caller());
        String name =
                options.find("name").orElse("task-" + ContentHash.of(command).substring(0, 8));
        Optional<ScheduledTask> replaced = scheduler.find(name);
        replaced.ifPresent(task -> checkMayRemove(task, call.caller()));
        if (replaced.isEmpty() && scheduler.tasks().size() >= MAX_TASKS) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "A node keeps " + MAX_TASKS + " tasks at most. Remove one with 'task remove'.");
        }
        scheduler.put(new ScheduledTask(name, period, command, call.caller(), ""));
        return Reply.DONE;
    }

    /** Scans only up to the keyword, since the command after it may have unbalanced quotes or brackets. */
    private static int findTaskKeyword(String text) {
        boolean valueNext = false;
        for (int at = 0; at < text.length(); at++) {
            if (!Character.isWhitespace(text.charAt(at))) {
                String word = text.substring(at, CommandTokenizer.endOfWord(text, at));
                if (word.equalsIgnoreCase("task") && !valueNext) {
                    return at;
                }
                valueNext = word.endsWith("=");
                at += word.length();
            }
        }
        throw new TarnException(
                ErrorCode.BAD_SYNTAX, "The word 'task' must come before the command, as in: " + EXAMPLE);
    }

    private Reply list(Invocation call) {
        List<List<Object>> rows = scheduler.tasks().stream()
                .map(task -> List.<Object>of(
                        task.name(),
                        BigDecimal.valueOf(task.period().toMillis()).divide(BigDecimal.valueOf(1_000)),
                        scheduler.runCount(task),
                        task.isStopped() ? "" : TableCellFormat.localTime(scheduler.nextRunTime(task)),
                        task.owner().name(),
                        dictionary.mask(task.command()),
                        scheduler.lastResult(task)))
                .toList();
        List<String> titles = List.of("Name", "Period (sec)", "Runs", "Next Run", "User", "Task", "Last Result");
        return parseOptions(call.arguments(), call, "format").show(new Reply.Table(titles, rows));
    }

    private Reply remove(Invocation call) {
        String name = parseOptions(call.arguments(), call, "name").require("name");
        ScheduledTask task = scheduler
                .find(name)
                .orElseThrow(() -> new TarnException(
                        ErrorCode.BAD_OPTION, "No task is named '" + name + "'. 'get scheduler' lists them."));
        checkMayRemove(task, call.caller());
        scheduler.remove(name);
        return Reply.DONE;
    }

    private Reply removeAll(Invocation call) {
        parseOptions(call.arguments(), call);
        List<ScheduledTask> tasks = scheduler.tasks();
        tasks.forEach(task -> checkMayRemove(task, call.caller()));
        tasks.forEach(task -> scheduler.remove(task.name()));
        return Reply.DONE;
    }

    /** A caller may remove what it could have scheduled, so a writer cannot switch off an admin's backups. */
    private void checkMayRemove(ScheduledTask task, Caller caller) {
        if (!caller.right().includes(dispatcher.requiredRight(task.command()))) {
            throw new TarnException(
                    ErrorCode.FORBIDDEN,
                    "The task '" + task.name() + "' runs a command for admins, so only an admin may change it.");
        }
    }

    /** Accepts scheduler number 1, where AnyLog runs users' tasks. Tarn has no other scheduler. */
    private static Options parseOptions(String text, Invocation call, String... keys) {
        String[] allowed =
                Stream.concat(Stream.of(keys), Stream.of("scheduler")).toArray(String[]::new);
        Options options = Options.parse(text.replaceFirst("^1(\\s+|$)", ""), call.variables())
                .allowing(allowed);
        options.choice("scheduler", "1");
        return options;
    }
}
