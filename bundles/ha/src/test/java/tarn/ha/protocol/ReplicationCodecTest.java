package tarn.ha.protocol;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.ha.protocol.ReplicaClient.ReplicaRequestHeader;
import tarn.ha.protocol.ReplicationCodec.ReplicationValueWriter;

/** Members of different releases replicate with each other, so these bytes must not change. */
class ReplicationCodecTest {
    private static final ReplicatedTable TABLE = new ReplicatedTable("d", "t");
    private static final String TABLE_HEX = "00000001 64 00000001 74";
    private static final String MARKS_HEX = "00000001" + TABLE_HEX + "00000001 00000007 0000000000000009";
    private static final Map<ReplicatedTable, Map<Integer, Long>> MARKS = Map.of(TABLE, Map.of(7, 9L));

    /** The marks, one database, none unavailable, no drops, not pushing, consuming, and the start date. */
    private static final String STATUS_START_HEX =
            MARKS_HEX + "00000001 00000001 64 00000001 73" + "00000000 00000000 00 01 0000000000000005";

    @Test
    void aPullRequestKeepsItsFormat() throws IOException {
        PullRequest request = new PullRequest(TABLE, 7, 9, 5);
        String hex = TABLE_HEX + "00000007 0000000000000009 0000000000000005";
        assertArrayEquals(bytes(hex), encode(request::write));
        assertEquals(request, PullRequest.read(input(hex)));
    }

    @Test
    void aStatusKeepsItsFormat() throws IOException {
        ReplicaStatus status = status(false, MARKS);
        String hex = STATUS_START_HEX + "00 01" + MARKS_HEX;
        assertArrayEquals(bytes(hex), encode(status::write));
        assertEquals(status, ReplicaStatus.read(input(hex)));
    }

    @Test
    void aStatusWithoutItsLastFieldsReachesTheCallerAndHasLostNothing() throws IOException {
        assertEquals(status(true, Map.of()), ReplicaStatus.read(input(STATUS_START_HEX)));
    }

    @Test
    void timeColumnsFollowTheFieldsThatOlderMembersRead() throws IOException {
        ReplicaStatus status = new ReplicaStatus(
                MARKS, Map.of("d", "s"), Set.of(), List.of(), false, true, 5, true, Map.of(), Map.of(TABLE, "ts"));
        String hex = STATUS_START_HEX + "01 00" + "01 00000001" + TABLE_HEX + "00000002 7473";
        assertArrayEquals(bytes(hex), encode(status::write));
        assertEquals(status, ReplicaStatus.read(input(hex)));
    }

    @Test
    void aNewerFormatIsRefused() {
        TarnException refusal = assertThrows(TarnException.class, () -> ReplicaRequestHeader.read(input("03")));
        assertEquals(ErrorCode.NEWER_FORMAT, refusal.code());
    }

    private static ReplicaStatus status(boolean reachesCaller, Map<ReplicatedTable, Map<Integer, Long>> lost) {
        return new ReplicaStatus(
                MARKS, Map.of("d", "s"), Set.of(), List.of(), false, true, 5, reachesCaller, lost, Map.of());
    }

    private static byte[] encode(ReplicationValueWriter<DataOutputStream> message) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        message.write(new DataOutputStream(bytes));
        return bytes.toByteArray();
    }

    private static DataInputStream input(String hex) {
        return new DataInputStream(new ByteArrayInputStream(bytes(hex)));
    }

    private static byte[] bytes(String hex) {
        return HexFormat.of().parseHex(hex.replace(" ", ""));
    }
}
