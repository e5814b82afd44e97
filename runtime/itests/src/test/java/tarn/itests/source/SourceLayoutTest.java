package tarn.itests.source;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.itests.harness.Checkout;

/** Keeps the source easy to search: unique class names, small packages, and a manual that names real classes. */
class SourceLayoutTest {
    private static final String PACKAGE_INFO = "package-info.java";
    private static final int MAX_FILES_PER_PACKAGE = 20;
    private static final Pattern CLASS_IN_MANUAL = Pattern.compile("`([A-Z]+[a-z]\\w*)[.`]");
    private static final Set<String> JDK_CLASSES_IN_MANUAL = Set.of("ThreadLocal");

    private static List<Path> bundleSources;

    @BeforeAll
    static void listBundleSources() throws IOException {
        bundleSources = sourcesUnder("bundles");
        assertFalse(bundleSources.isEmpty());
    }

    @Test
    void noTwoClassesInTheBundlesShareAName() {
        Map<Path, List<Path>> byName = bundleSources.stream()
                .filter(file -> !file.endsWith(PACKAGE_INFO))
                .collect(groupingBy(Path::getFileName));

        assertEquals(
                List.of(),
                byName.values().stream().filter(files -> files.size() > 1).toList());
    }

    @Test
    void noPackageHasOverTwentyFiles() {
        Map<Path, Long> sizes = bundleSources.stream().collect(groupingBy(Path::getParent, counting()));

        assertEquals(
                List.of(),
                sizes.entrySet().stream()
                        .filter(size -> size.getValue() > MAX_FILES_PER_PACKAGE)
                        .toList());
    }

    @Test
    void everyPackageSaysWhatBelongsInItAndIsNullMarked() throws IOException {
        List<Path> undescribed = new ArrayList<>();
        for (Path directory : bundleSources.stream().map(Path::getParent).collect(toSet())) {
            Path info = directory.resolve(PACKAGE_INFO);
            String text = Files.exists(info) ? Files.readString(info) : "";
            if (directory.toString().contains("/src/main/")
                    && !(text.startsWith("/**") && text.contains("@NullMarked"))) {
                undescribed.add(directory);
            }
        }

        assertEquals(List.of(), undescribed);
    }

    @ParameterizedTest
    @ValueSource(strings = {"architecture.md", "extending.md", "fault-run.md"})
    void thePagesForDevelopersNameOnlyClassesThatExist(String page) throws IOException {
        Set<String> files = Stream.concat(bundleSources.stream(), sourcesUnder("runtime").stream())
                .map(file -> file.getFileName().toString())
                .collect(toSet());
        List<String> named = CLASS_IN_MANUAL
                .matcher(Files.readString(Checkout.ROOT.resolve("docs").resolve(page)))
                .results()
                .map(match -> match.group(1))
                .toList();

        assertFalse(named.isEmpty());
        assertEquals(
                List.of(),
                named.stream()
                        .filter(name -> !files.contains(name + ".java") && !JDK_CLASSES_IN_MANUAL.contains(name))
                        .toList());
    }

    private static List<Path> sourcesUnder(String folder) throws IOException {
        Path root = Checkout.ROOT.resolve(folder);
        try (Stream<Path> files = Files.walk(root)) {
            return files.filter(file -> file.toString().endsWith(".java")
                            && root.relativize(file).getName(1).toString().equals("src"))
                    .toList();
        }
    }
}
