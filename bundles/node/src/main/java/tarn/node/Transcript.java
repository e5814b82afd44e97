package tarn.node;

import static java.nio.charset.StandardCharsets.UTF_8;

/** What a script's commands print, one reply under another. It keeps the first megabyte. */
final class Transcript extends Collector {
    private static final int LONGEST = 1 << 20;

    private boolean midLine;

    @Override
    public void write(byte[] more, int offset, int length) {
        bytes.write(more, offset, Math.min(length, LONGEST - bytes.size()));
        midLine = length == 0 ? midLine : more[offset + length - 1] != '\n';
    }

    void endReply() {
        if (midLine) {
            write('\n');
        }
    }

    String text() {
        return bytes.toString(UTF_8) + (bytes.size() == LONGEST ? "\n(The rest of the output is left out.)\n" : "");
    }
}
