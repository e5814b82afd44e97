package tarn.node.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import tarn.node.dispatch.InMemoryOutput;

/** Collects the replies of a script's commands, each on its own line, up to one megabyte. */
final class ScriptTranscript extends InMemoryOutput {
    private static final int MAX_BYTES = 1 << 20;

    private boolean midLine;

    @Override
    public void write(byte[] source, int offset, int length) {
        bytes.write(source, offset, Math.min(length, MAX_BYTES - bytes.size()));
        midLine = length == 0 ? midLine : source[offset + length - 1] != '\n';
    }

    void endReply() {
        if (midLine) {
            write('\n');
        }
    }

    String text() {
        return bytes.toString(UTF_8) + (bytes.size() == MAX_BYTES ? "\n(The rest of the output is left out.)\n" : "");
    }
}
