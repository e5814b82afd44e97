package tarn.intake.block;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.columns.codec.BlockCodec;

/** Spills a block of large strings in segments. The usual encoding would make three more copies of them. */
public final class LongTextSpillCodec {
    /** More characters than ordinary rows put in one block. */
    private static final long THRESHOLD_CHARACTERS = 9 << 19;

    /** {@code writeUTF} takes 65,535 bytes, and spends up to three on a character. */
    private static final int SEGMENT_LENGTH = 20_000;

    private LongTextSpillCodec() {}

    public static boolean appliesTo(Block block) {
        long characters = 0;
        for (Vector vector : block.vectors()) {
            if (vector instanceof Vector.Texts texts) {
                for (String text : texts.dictionary()) {
                    characters += text.length();
                }
            }
        }
        return characters > THRESHOLD_CHARACTERS;
    }

    /** Writes the block with a number in place of each text, and then the texts by their numbers. */
    public static void write(Block block, DataOutput out) throws IOException {
        List<String> texts = new ArrayList<>();
        byte[] numbered = BlockCodec.encode(replaceTexts(block, text -> {
            texts.add(text);
            return Integer.toString(texts.size() - 1);
        }));
        out.writeInt(numbered.length);
        out.write(numbered);
        out.writeInt(texts.size());
        for (String text : texts) {
            for (int at = 0; at < text.length(); at += SEGMENT_LENGTH) {
                out.writeUTF(text.substring(at, Math.min(text.length(), at + SEGMENT_LENGTH)));
            }
            out.writeUTF("");
        }
    }

    public static Block read(DataInput in) throws IOException {
        byte[] numbered = new byte[in.readInt()];
        in.readFully(numbered);
        String[] texts = new String[in.readInt()];
        for (int i = 0; i < texts.length; i++) {
            List<String> segments = new ArrayList<>();
            for (String segment = in.readUTF(); !segment.isEmpty(); segment = in.readUTF()) {
                segments.add(segment);
            }
            texts[i] = String.join("", segments);
        }
        return replaceTexts(BlockCodec.decode(numbered), number -> texts[Integer.parseInt(number)]);
    }

    private static Block replaceTexts(Block block, Function<String, String> replacement) {
        List<Vector> vectors = new ArrayList<>();
        for (Vector vector : block.vectors()) {
            if (vector instanceof Vector.Texts texts) {
                String[] entries =
                        Stream.of(texts.dictionary()).map(replacement).toArray(String[]::new);
                vectors.add(new Vector.Texts(texts.type(), texts.codes(), entries, texts.nulls()));
            } else {
                vectors.add(vector);
            }
        }
        return new Block(block.rows(), block.names(), vectors);
    }
}
