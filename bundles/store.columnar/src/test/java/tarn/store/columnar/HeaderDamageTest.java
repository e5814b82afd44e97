package tarn.store.columnar;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

class HeaderDamageTest {
    private static final int USER_VERSION_AT = 60;
    private static final int APPLICATION_ID_AT = 68;

    @RegisterExtension
    final ColumnarStoreFixture subject = new ColumnarStoreFixture(false);

    private static byte[] flip(byte[] file, int field, int bit) {
        ByteBuffer copy = ByteBuffer.wrap(file.clone());
        return copy.putInt(field, copy.getInt(field) ^ (1 << bit)).array();
    }

    private void assertRefusedUntouched(byte[] file, ErrorCode code) throws IOException {
        subject.overwrite(file);
        TarnException refused =
                assertThrows(TarnException.class, () -> subject.store().open(subject.database()));
        assertEquals(code, refused.code());
        assertTrue(refused.getMessage().contains("header is damaged"), refused.getMessage());
        assertArrayEquals(file, Files.readAllBytes(subject.file()));
    }

    @Test
    void aFlippedBitThatNoReleaseCanHaveWrittenIsCorrected() throws IOException {
        SampleDatabase.write(subject, "small", 0, 20);
        byte[] intact = subject.closedFile();
        for (int field : List.of(USER_VERSION_AT, APPLICATION_ID_AT)) {
            for (int bit : List.of(field == USER_VERSION_AT ? 5 : 0, 8, 20, 31)) {
                subject.overwrite(flip(intact, field, bit));
                assertEquals(
                        20,
                        SampleDatabase.answer(subject, SampleDatabase.all("small"))
                                .size());
                assertEquals(
                        ByteBuffer.wrap(intact).getInt(field),
                        ByteBuffer.wrap(subject.closedFile()).getInt(field));
            }
        }
    }

    @Test
    void aVersionThatALaterReleaseMayHaveIsLeftAlone() throws IOException {
        SampleDatabase.write(subject, "small", 0, 20);
        assertRefusedUntouched(flip(subject.closedFile(), USER_VERSION_AT, 3), ErrorCode.NEWER_FORMAT);
    }

    @Test
    void anotherProgramsFileWithNearlyOurHeaderIsLeftAlone() throws IOException, SQLException {
        subject.executeDirectly("CREATE TABLE readings (value)");
        subject.executeDirectly("PRAGMA user_version = 4");
        subject.executeDirectly("PRAGMA application_id = " + 0x54524E42);
        assertRefusedUntouched(subject.closedFile(), ErrorCode.BAD_OPTION);
    }
}
