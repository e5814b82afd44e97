package tarn.node.script;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tarn.api.command.CommandDispatcher;
import tarn.api.command.Request;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.command.CommandText;

/** The commands of a script file, each with the line that it starts on. */
record CommandScript(Path file, List<CommandText> steps) {
    /** Parses the whole file first, so that a script that ends inside a command runs nothing. */
    static CommandScript read(Path file, int maxBytes) {
        List<CommandText> steps = CommandText.split(readText(file, maxBytes));
        for (CommandText step : steps) {
            if (step.isOpen()) {
                throw errorAtLine(
                        file, step.line(), ErrorCode.BAD_SYNTAX, "The command opens with < but no line ends with >.");
            }
        }
        return new CommandScript(file, steps);
    }

    /** Runs the commands as the request's caller, whose rights are checked again for each. Stops at a failure. */
    void run(CommandDispatcher dispatcher, OwnerRightsResolver owners, Request request, ScriptTranscript transcript)
            throws IOException {
        for (CommandText step : steps) {
            try {
                request.cancellation().check();
                dispatcher.run(request.withCaller(owners.withCurrentRights(request.caller()))
                        .withLine(step.toString())
                        .withOutput(transcript));
                transcript.endReply();
            } catch (TarnException failure) {
                throw errorAtLine(file, step.line(), failure.code(), failure.getMessage());
            }
        }
    }

    private static String readText(Path file, int maxBytes) {
        try {
            if (!Files.isRegularFile(file)) {
                throw new TarnException(ErrorCode.FILE_FAILURE, "There is no script at " + file + ". Check the path.");
            }
            if (Files.size(file) > maxBytes) {
                throw new TarnException(
                        ErrorCode.TOO_LARGE, file + " is over " + maxBytes + " bytes. Split it into several scripts.");
            }
            return Files.readString(file).replaceFirst("^\\uFEFF", "");
        } catch (IOException failure) {
            throw new TarnException(
                    ErrorCode.FILE_FAILURE,
                    "Cannot read " + file + " (" + failure + "). A script is a readable UTF-8 text file.",
                    failure);
        }
    }

    private static TarnException errorAtLine(Path file, int line, ErrorCode code, String problem) {
        return new TarnException(code, file + ", line " + line + ": " + problem);
    }
}
