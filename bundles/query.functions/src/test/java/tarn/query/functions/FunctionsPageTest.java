package tarn.query.functions;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;

/** Keeps the tables of docs/functions.md equal to the functions' own help. */
class FunctionsPageTest {
    private static final Path PAGE = Path.of("../../docs/functions.md");
    private static final String MARK =
            "<!-- The rest is generated: mvn test -pl bundles/query.functions -am -Dtest=FunctionsPageTest -Dsurefire.failIfNoSpecifiedTests=false -Dregenerate -->\n";

    @Test
    void thePageIsWhatTheHelpGenerates() throws IOException {
        String current = Files.readString(PAGE);
        StringBuilder page = new StringBuilder(current.substring(0, current.indexOf(MARK))).append(MARK);
        String subject = "";
        for (FunctionEntry entry : FunctionEntry.listOf(new BuiltInFunctions().functions())) {
            FunctionHelp help = entry.help();
            if (!help.subject().equals(subject)) {
                subject = help.subject();
                page.append("\n## ")
                        .append(subject)
                        .append("\n\n| Function | What it gives | Example |\n|---|---|---|\n");
            }
            String example = "`" + help.example() + "`" + (help.result().isEmpty() ? "" : " → `" + help.result() + "`");
            page.append(Stream.of("`" + String.join("`, `", entry.usages()) + "`", help.description(), example)
                    .map(cell -> cell.replace("|", "\\|"))
                    .collect(Collectors.joining(" | ", "| ", " |\n")));
        }
        if (System.getProperty("regenerate") != null) {
            Files.writeString(PAGE, page);
        }

        assertTrue(page.toString().equals(Files.readString(PAGE)), "docs/functions.md is out of date. " + MARK);
    }

    @Test
    void noSignatureHidesAnother() {
        List<String> ids = new BuiltInFunctions()
                .functions().stream()
                        .flatMap(function -> function.signatures().stream())
                        .map(Signature::id)
                        .toList();

        assertEquals(ids, ids.stream().distinct().toList());
    }
}
