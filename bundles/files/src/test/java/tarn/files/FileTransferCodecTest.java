package tarn.files;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.command.Cancellation;
import tarn.api.error.TarnException;
import tarn.kit.testing.FakeHome;

class FileTransferCodecTest {
    @TempDir
    Path from;

    @TempDir
    Path to;

    private final byte[] content = new byte[3 * FileOperations.BUFFER_BYTES + 1];

    private byte[] sent() throws IOException {
        new Random(1).nextBytes(content);
        Files.write(from.resolve("big"), content);
        Files.createFile(from.resolve("empty"));
        ByteArrayOutputStream wire = new ByteArrayOutputStream();
        FileTransferCodec.send(
                FileSelection.of("*", new FakeHome(from)), new DataOutputStream(wire), new Cancellation());
        return wire.toByteArray();
    }

    private void receive(byte[] wire) throws IOException {
        FileTransferCodec.receive(new DataInputStream(new ByteArrayInputStream(wire)), to.toString(), new FakeHome(to));
    }

    @Test
    void filesArriveByteForByte() throws IOException {
        receive(sent());
        assertArrayEquals(content, Files.readAllBytes(to.resolve("big")));
        assertEquals(0, Files.size(to.resolve("empty")));
    }

    @Test
    void aDamagedOrCutFileLeavesNothingBehind() throws IOException {
        byte[] wire = sent();
        assertThrows(TarnException.class, () -> receive(Arrays.copyOf(wire, wire.length / 2)));
        wire[1_000] ^= 1;
        assertTrue(assertThrows(TarnException.class, () -> receive(wire))
                .getMessage()
                .contains("damaged"));
        try (Stream<Path> left = Files.list(to)) {
            assertEquals(List.of(), left.toList());
        }
    }

    @Test
    void aNameFromAPeerCannotLeaveTheTargetDirectory() throws IOException {
        FileTarget target = FileTarget.of(to.toString(), true, new FakeHome(to));
        for (String name : List.of("..", "../x", "/x", "")) {
            assertThrows(TarnException.class, () -> target.fileFor(name), name);
        }
    }
}
