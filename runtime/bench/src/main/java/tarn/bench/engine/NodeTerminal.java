package tarn.bench.engine;

import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A node's own console, on a pseudo-terminal that util-linux's {@code script} provides. */
public final class NodeTerminal implements AutoCloseable {
    private static final int ENDING = 256;

    private final ServerProcess serverProcess;
    private final Process process;
    private final String prompt;
    private final byte[] buffer = new byte[64 << 10];

    NodeTerminal(ServerProcess serverProcess, List<String> command, Map<String, String> environment, String prompt)
            throws IOException {
        this.serverProcess = serverProcess;
        this.prompt = prompt;
        String line = command.stream()
                .map(word -> "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" ", "stty rows 50 cols 1000; TERM=xterm exec ", ""));
        process = serverProcess.launch(
                List.of("script", "-qefc", line, "/dev/null"), environment, ProcessBuilder.Redirect.PIPE);
        awaitPrompt();
    }

    /** Types a command, and reads all that is printed up to the next prompt. */
    public void run(String line) throws IOException {
        type(line);
        String ending = awaitPrompt();
        if (!ending.contains("Statistics")) {
            throw new IOException("The console gave no rows: " + ending);
        }
    }

    private void type(String line) throws IOException {
        process.getOutputStream().write((line + "\r").getBytes(StandardCharsets.UTF_8));
        process.getOutputStream().flush();
    }

    /** Returns the last of what came before it. */
    private String awaitPrompt() throws IOException {
        String ending = "";
        while (!ending.contains(prompt)) {
            int read = process.getInputStream().read(buffer);
            if (read < 0) {
                throw new EOFException("The console closed: " + ending);
            }
            int kept = Math.min(read, ENDING);
            ending += new String(buffer, read - kept, kept, StandardCharsets.ISO_8859_1);
            ending = ending.substring(Math.max(0, ending.length() - ENDING));
        }
        return ending;
    }

    /** Stops the node. */
    @Override
    public void close() throws IOException {
        type("exit");
        process.getInputStream().transferTo(OutputStream.nullOutputStream());
        serverProcess.close();
    }
}
