package tarn.launcher.config;

import java.io.IOException;
import java.util.List;

/** A subcommand of {@code tarn}, such as {@code run}. {@code Main} lists the implementations. */
public interface Subcommand {
    String name();

    /** The synopsis and what it does, as {@code tarn help} prints them. */
    String usage();

    /** Returns the process's exit status. */
    int run(List<String> arguments) throws IOException, InterruptedException;
}
