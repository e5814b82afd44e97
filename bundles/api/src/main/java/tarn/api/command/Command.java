package tarn.api.command;

import java.io.IOException;
import tarn.api.error.TarnException;

/** A command and its help. */
public record Command(Help help, Handler handler) {
    /** The work of a command. A failure is a {@link TarnException}. */
    @FunctionalInterface
    public interface Handler {
        Reply run(Invocation call) throws IOException;
    }
}
