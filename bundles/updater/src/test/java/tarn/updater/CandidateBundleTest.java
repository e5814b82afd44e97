package tarn.updater;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.error.TarnException;

class CandidateBundleTest {
    @TempDir
    Path home;

    @AfterEach
    void nothingIsLeftBehind() throws IOException {
        try (Stream<Path> files = Files.list(home.resolve("updates"))) {
            assertEquals(List.of(), files.toList());
        }
    }

    @Test
    void aBundleGivesItsNameAndItsClasses() throws IOException {
        try (CandidateBundle candidate = read(jar("Bundle-SymbolicName: a.b;singleton:=true"))) {
            assertEquals("a.b", candidate.name());
            assertEquals(List.of("a.B"), candidate.classes());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Created-By: x", "Bundle-SymbolicName: ../a", "Bundle-SymbolicName: .."})
    void aNameThatIsMissingOrCouldLeaveTheDirectoryIsRefused(String header) throws IOException {
        assertRefused(jar(header), "Bundle-SymbolicName");
    }

    @Test
    void oneChangedByteIsNoticed() throws IOException {
        assertRefused(jar("Bundle-SymbolicName: a").replace("content", "contend"), "is damaged");
    }

    private void assertRefused(String jar, String reason) {
        String message = assertThrows(TarnException.class, () -> read(jar)).getMessage();
        assertTrue(message.contains(reason), message);
    }

    private CandidateBundle read(String jar) throws IOException {
        return CandidateBundle.read(new UpdateFiles(home).stage(new ByteArrayInputStream(jar.getBytes(ISO_8859_1))));
    }

    private static String jar(String header) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.setLevel(Deflater.NO_COMPRESSION);
            zip.putNextEntry(new ZipEntry("META-INF/MANIFEST.MF"));
            zip.write(("Manifest-Version: 1.0\n" + header + "\n").getBytes(ISO_8859_1));
            for (String name : List.of("a/B.class", "a/package-info.class", "a/page.html")) {
                zip.putNextEntry(new ZipEntry(name));
                zip.write("content".getBytes(ISO_8859_1));
            }
        }
        return bytes.toString(ISO_8859_1);
    }
}
