package tarn.kit.testing;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Comparator;
import tarn.api.command.Caller;
import tarn.api.command.Commands;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.command.Request;
import tarn.api.node.Variables;

/** Runs a set's commands without a dispatcher. */
public final class TestInvocations {
    private TestInvocations() {}

    public static Reply run(Commands commands, String line) {
        return run(commands, line, new FakeVariables());
    }

    public static Reply run(Commands commands, String line, Variables variables) {
        return run(
                commands,
                Request.of(line, Caller.OWNER, (type, headers) -> OutputStream.nullOutputStream()),
                variables);
    }

    public static Reply run(Commands commands, Request request, Variables variables) {
        String phrase = commands.commands().stream()
                .map(command -> command.help().phrase())
                .filter(candidate -> (request.line() + " ").startsWith(candidate + " "))
                .max(Comparator.comparingInt(String::length))
                .orElseThrow();
        String arguments = request.line().substring(phrase.length()).strip();
        try {
            return commands.run(phrase, new Invocation(arguments, request, variables));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
