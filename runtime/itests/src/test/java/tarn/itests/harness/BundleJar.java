package tarn.itests.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** A copy of a packaged bundle, to be made into another release of it: a later one, or a broken one. */
public final class BundleJar {
    /** In this charset every byte is one character, so class files pass through unharmed. */
    private final Map<String, String> entries = new LinkedHashMap<>();

    private BundleJar() {}

    public static BundleJar packaged(String name) {
        return read(packagedFile(name));
    }

    public static BundleJar read(Path file) {
        BundleJar jar = new BundleJar();
        try (ZipInputStream zip = new ZipInputStream(Files.newInputStream(file))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                jar.entries.put(entry.getName(), new String(zip.readAllBytes(), ISO_8859_1));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return jar;
    }

    public static Path packagedFile(String name) {
        return Checkout.INSTALLATION.resolve("bundles/" + name + ".jar");
    }

    /** The version of a bundle that a node lists, or the empty string if it lists none. */
    public static String versionOn(NodeRestClient node, String name) {
        for (JsonNode bundle : node.get("get bundles where format=json").ok().json()) {
            if (bundle.get("name").asText().equals(name)) {
                return bundle.get("version").asText();
            }
        }
        return "";
    }

    public BundleJar version(String version) {
        return edit("MANIFEST.MF", text -> text.replaceFirst("Bundle-Version: .*", "Bundle-Version: " + version));
    }

    /** Changes every entry whose name has this ending. */
    public BundleJar edit(String ending, UnaryOperator<String> change) {
        requireEntry(ending);
        entries.replaceAll((name, content) -> name.endsWith(ending) ? change.apply(content) : content);
        return this;
    }

    /** Leaves out every entry whose name has this ending. */
    public BundleJar without(String ending) {
        requireEntry(ending);
        entries.keySet().removeIf(name -> name.endsWith(ending));
        return this;
    }

    private void requireEntry(String ending) {
        if (entries.keySet().stream().noneMatch(name -> name.endsWith(ending))) {
            throw new IllegalArgumentException("No entry ends in " + ending);
        }
    }

    public byte[] bytes() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (Map.Entry<String, String> entry : entries.entrySet()) {
                zip.putNextEntry(new ZipEntry(entry.getKey()));
                zip.write(entry.getValue().getBytes(ISO_8859_1));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
