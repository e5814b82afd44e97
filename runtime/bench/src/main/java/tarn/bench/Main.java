package tarn.bench;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import tarn.bench.engine.Lab;
import tarn.bench.measure.Report;
import tarn.bench.measure.Timer;
import tarn.bench.suite.CoreSuite;
import tarn.bench.suite.IngestSuite;
import tarn.bench.suite.NetworkSuite;
import tarn.bench.suite.ReplicationSuite;
import tarn.bench.suite.RowStoreSuite;
import tarn.bench.suite.Run;
import tarn.bench.suite.ShapesSuite;
import tarn.bench.suite.Suite;
import tarn.bench.suite.UpdateSuite;

/** {@code run [suite…] [--rows N] [--java-opts OPTIONS] [--seconds S]}. Fails if any engines' answers differ. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws Exception {
        Map<String, Suite> suites = new LinkedHashMap<>();
        suites.put("core", new CoreSuite());
        suites.put("shapes", new ShapesSuite());
        suites.put("ingest", new IngestSuite());
        suites.put("rows", new RowStoreSuite());
        suites.put("network", new NetworkSuite());
        suites.put("ha", new ReplicationSuite());
        suites.put("updates", new UpdateSuite());

        Map<String, String> flags = new HashMap<>(Map.of("--rows", "10000000", "--java-opts", "", "--seconds", "1"));
        List<Suite> chosen = new ArrayList<>();
        for (Iterator<String> words = List.of(arguments).iterator(); words.hasNext(); ) {
            String word = words.next();
            if (flags.containsKey(word) && words.hasNext()) {
                flags.put(word, words.next());
            } else if (suites.containsKey(word)) {
                chosen.add(suites.get(word));
            } else if (word.equals("all")) {
                chosen.addAll(suites.values());
            } else {
                System.err.println("Unknown argument '" + word + "'. Give all, or any of " + suites.keySet()
                        + ", and any of " + new TreeSet<>(flags.keySet()) + " with a value.");
                System.exit(2);
            }
        }
        Report report = new Report();
        for (Suite suite : chosen.isEmpty() ? List.of(new CoreSuite()) : chosen) {
            try (Lab lab = new Lab(flags.getOrDefault("--java-opts", ""))) {
                suite.run(new Run(
                        lab,
                        report,
                        Long.parseLong(flags.get("--rows")),
                        new Timer(Double.parseDouble(flags.get("--seconds")))));
            }
        }
        report.printWorstFirst();
    }
}
