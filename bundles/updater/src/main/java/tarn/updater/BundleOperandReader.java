package tarn.updater;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tarn.api.command.Invocation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.command.CommandTokenizer;

/** Opens the operand of a bundle command: a bundle's name, the jar at a path, or the request's body. */
final class BundleOperandReader {
    private BundleOperandReader() {}

    static InputStream open(BundleChange change, Invocation call) throws IOException {
        List<String> words = CommandTokenizer.values(call.arguments(), call.variables());
        if (words.size() == 1) {
            return change.takesJar()
                    ? openJar(words.get(0))
                    : new ByteArrayInputStream(words.get(0).getBytes(StandardCharsets.UTF_8));
        }
        if (words.isEmpty() && change.takesJar()) {
            InputStream body = new BufferedInputStream(call.request().body());
            body.mark(1);
            if (body.read() >= 0) {
                body.reset();
                return body;
            }
        }
        throw new TarnException(
                ErrorCode.BAD_SYNTAX,
                change.phrase() + " takes " + (change.takesJar() ? "one path, or the jar as the body" : "one name")
                        + ". For example: " + change.help().example());
    }

    /** The path is not confined to the data directory: whoever may install code can read any file already. */
    private static InputStream openJar(String path) throws IOException {
        Path jar = Path.of(path).toAbsolutePath();
        if (!Files.isRegularFile(jar) || !Files.isReadable(jar)) {
            throw new TarnException(
                    ErrorCode.FILE_FAILURE,
                    "There is no readable file " + jar + ". Copy the jar to !prep_dir, or send it as the body.");
        }
        return Files.newInputStream(jar);
    }
}
