package tarn.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.command.Cancellation;

class ShellSessionTest {
    private final ShellSession session = new ShellSession() {
        @Override
        public void run(String line, OutputStream out, Cancellation cancellation) throws IOException {
            out.write("node".getBytes(UTF_8));
        }

        @Override
        public void runGogo(String line, OutputStream out, Cancellation cancellation) throws IOException {
            out.write("gogo".getBytes(UTF_8));
        }

        @Override
        public List<String> phrases() {
            return List.of("help", "get status", "get error log");
        }

        @Override
        public Set<String> gogoCommands() {
            return new TreeSet<>(Set.of("felix:lb", "felix:help", "scr:list"));
        }

        @Override
        public Map<String, String> dictionary() {
            return Map.of("prep_dir", "/prep");
        }
    };

    @ParameterizedTest
    @CsvSource({"lb|grep a,gogo", "scr:list,gogo", "felix:help,gogo", "help,node", "list = 1,node", "gte status,node"})
    void onlyGogosOwnWordsGoToGogo(String line, String runner) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        session.route(line, out, new Cancellation());
        assertEquals(runner, out.toString(UTF_8));
    }

    @Test
    void completionOffersTheNextWordOrAKey() {
        assertEquals(List.of("help", "get", "run", "lb", "scr:list"), CommandCompleter.candidates("", "", session));
        assertEquals(List.of("status", "error"), CommandCompleter.candidates("<run client (a:1)  GET ", "", session));
        assertEquals(List.of("log"), CommandCompleter.candidates("help get error ", "l", session));
        assertEquals(List.of("!!prep_dir"), CommandCompleter.candidates("get files ", "!!p", session));
    }
}
