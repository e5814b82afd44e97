package tarn.api.command;

import java.io.IOException;
import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Whiteboard: a few related commands. The dispatcher picks the longest phrase that matches. */
@ConsumerType
public interface Commands {
    List<Command> commands();

    /** Runs a handler inside a service call, so that an update of its bundle waits for it. */
    default Reply run(String phrase, Invocation call) throws IOException {
        for (Command command : commands()) {
            if (command.help().phrase().equals(phrase)) {
                return command.handler().run(call);
            }
        }
        throw new TarnException(ErrorCode.UNKNOWN_COMMAND, "The command '" + phrase + "' was just removed.");
    }
}
