package tarn.launcher.demo;

import java.net.URI;
import java.util.List;

/** The first query that a demo runs, and the commands that it suggests next. */
record DemoTour(String firstQuery, List<String> suggestions) {
    private static final String HOURLY_QUERY = "sql plant format=table \"select increments(hour, 1, timestamp) as hour,"
            + " avg(temperature)::float(1) as temperature from pumps where pump = 'P2'"
            + " and period(hour, 6, now(), timestamp)\"";
    private static final String AGGREGATES = "count(*) as readings, avg(flow)::float(1) as avg_flow,"
            + " max(temperature) as max_temperature from pumps";

    static final DemoTour STANDALONE = new DemoTour(
            "sql plant format=table \"select pump, " + AGGREGATES + " group by pump order by pump\"",
            List.of(HOURLY_QUERY, "get columns where dbms = plant and table = pumps", "get bundles", "help"));

    static final DemoTour NETWORK = new DemoTour(
            "run client () sql plant format=table \"select site, pump, " + AGGREGATES
                    + " group by site, pump order by site, pump\"",
            List.of(
                    "run client () " + HOURLY_QUERY,
                    "get data nodes",
                    "run client (blockchain get operator bring.ip_port) get status",
                    "help"));

    String nextSteps(URI url) {
        StringBuilder text =
                new StringBuilder("\nPump P2 is running hot. What to try next, here or with 'tarn shell':\n");
        suggestions.forEach(command -> text.append("  ").append(command).append('\n'));
        return text + """

                In a browser, for tables and charts:
                  %1$s

                From another terminal:
                  curl %1$s -H 'destination: network' -H 'command: sql plant "select * from pumps limit 3"'

                """.formatted(url);
    }
}
