package tarn.itests.manual;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.Checkout;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.TarnNode;

/** Keeps docs/commands.md equal to what {@code help} says across the roles. */
class CommandsPageIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final Path PAGE = Checkout.ROOT.resolve("docs/commands.md");
    private static final String REGENERATE =
            "REGENERATE=1 mvn verify -Dtest=none -Dsurefire.failIfNoSpecifiedTests=false -Dit.test=CommandsPageIT";
    private static final List<String> ROLES = List.of("standalone", "operator", "query", "publisher", "master");

    private static final Map<String, TarnNode> nodes = new LinkedHashMap<>();
    private static final Map<String, JsonNode> helpByPhrase = new TreeMap<>();
    private static final Map<String, List<String>> rolesByPhrase = new HashMap<>();

    @BeforeAll
    static void askEveryRole() {
        TarnNode master = NODES.create("master");
        for (String role : ROLES) {
            TarnNode node = role.equals("master") ? master : NODES.create(role);
            nodes.put(role, role.equals("master") || role.equals("standalone") ? node : node.master(master));
        }
        NodeExtension.startAll(nodes.values().toArray(TarnNode[]::new));
        nodes.forEach((role, node) -> node.get("help where format=json")
                .ok()
                .json()
                .forEach(help -> {
                    helpByPhrase.put(help.get("phrase").asText(), help);
                    rolesByPhrase
                            .computeIfAbsent(help.get("phrase").asText(), phrase -> new ArrayList<>())
                            .add(role);
                }));
    }

    @Test
    void thePageIsWhatHelpGenerates() throws IOException {
        StringBuilder page = new StringBuilder("""
                # Commands

                Every command, as `help` describes it. Words in `[brackets]` stand for a value, or for a part that may be
                left out. Commands marked POST change something, and are refused on GET. [The console](console.md) explains
                the dictionary, scripts and `run client`.

                This page is generated. After changing a command's help, run:

                ```
                %s
                ```
                """.formatted(REGENERATE));
        helpByPhrase.forEach((phrase, help) -> page.append(section(phrase, help)));
        if (System.getenv("REGENERATE") != null) {
            Files.writeString(PAGE, page);
        }
        assertTrue(
                page.toString().equals(Files.readString(PAGE)), "docs/commands.md is out of date. Run: " + REGENERATE);
    }

    @Test
    void aRoleThatLacksACommandNamesItsBundle() {
        List<String> unexplained = new ArrayList<>();
        rolesByPhrase.forEach((phrase, roles) -> nodes.forEach((role, node) -> {
            if (!roles.contains(role) && !node.post(phrase).text().contains("bundle tarn.")) {
                unexplained.add(phrase + " on " + role);
            }
        }));
        assertEquals(List.of(), unexplained, "Add these to the node bundle's phrases.properties");
    }

    private static String section(String phrase, JsonNode help) {
        List<String> roles = rolesByPhrase.getOrDefault(phrase, List.of());
        return """

                ## `%s`

                %s

                ```
                Usage:   %s
                Example: %s
                ```

                Right: %s%s. Roles: %s.
                """.formatted(
                        phrase,
                        help.get("summary").asText().replace("*", "\\*").replace("<", "\\<"),
                        help.get("usage").asText(),
                        help.get("example").asText(),
                        help.get("right").asText().toLowerCase(Locale.ROOT),
                        help.get("changes").asBoolean() && !phrase.equals("file get") ? ", POST" : "",
                        roles.equals(ROLES) ? "all" : String.join(", ", roles));
    }
}
