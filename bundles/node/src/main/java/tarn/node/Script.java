package tarn.node;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tarn.api.command.Dispatcher;
import tarn.api.command.Request;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.CommandText;

/** The commands of a script file, each with the line that it starts on. */
record Script(Path file, List<CommandText> steps) {
    /** Reads the whole file first, so that one that is cut short runs nothing. */
    static Script read(Path file, int longestFile) {
        List<CommandText> steps = CommandText.split(text(file, longestFile));
        for (CommandText step : steps) {
            if (step.isOpen()) {
                throw at(file, step.line(), ErrorCode.BAD_SYNTAX, "The command opens with < but no line ends with >.");
            }
        }
        return new Script(file, steps);
    }

    /** Runs the steps as the given request's caller, up to the first that fails or that it has lost the right to. */
    void run(Dispatcher dispatcher, OwnerRights owners, Request request, Transcript transcript) throws IOException {
        for (CommandText step : steps) {
            try {
                request.cancellation().check();
                dispatcher.run(request.withCaller(owners.current(request.caller()))
                        .withLine(step.toString())
                        .withOutput(transcript));
                transcript.endReply();
            } catch (TarnException failure) {
                throw at(file, step.line(), failure.code(), failure.getMessage());
            }
        }
    }

    private static String text(Path file, int longestFile) {
        try {
            if (!Files.isRegularFile(file)) {
                throw new TarnException(ErrorCode.FILE_FAILURE, "There is no script at " + file + ". Check the path.");
            }
            if (Files.size(file) > longestFile) {
                throw new TarnException(
                        ErrorCode.TOO_LARGE,
                        file + " is over " + longestFile + " bytes. Split it into several scripts.");
            }
            return Files.readString(file).replaceFirst("^\\uFEFF", "");
        } catch (IOException failure) {
            throw new TarnException(
                    ErrorCode.FILE_FAILURE,
                    "Cannot read " + file + " (" + failure + "). A script is a readable UTF-8 text file.",
                    failure);
        }
    }

    private static TarnException at(Path file, int line, ErrorCode code, String problem) {
        return new TarnException(code, file + ", line " + line + ": " + problem);
    }
}
