package tarn.query.engine.testing;

import java.nio.file.Path;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;

/** Two sites that share the table {@code m}, and a node that asks them. */
public record TwoSitePlant(InMemoryQueryNetwork network, EngineNode north, EngineNode south, EngineNode queryNode) {
    public static final String COLUMNS = "timestamp:TIMESTAMP dev:TEXT value:FLOAT n:INT";

    public static TwoSitePlant in(Path home) {
        InMemoryQueryNetwork network = new InMemoryQueryNetwork(home);
        TwoSitePlant plant = new TwoSitePlant(
                network, network.add("op1", "north"), network.add("op2", "south"), network.add("asker", ""));
        plant.north.data.add("m", COLUMNS, "10:00,a,1.5,1", "10:03,b,2.5,2", "10:07,a,3.25,3");
        plant.north.data.add("m", COLUMNS, "10:58,b,1234567.891,1234567", "10:59,a,-4.75,5", "11:00,,,");
        fillSouth(plant.south);
        return plant;
    }

    public static void fillSouth(EngineNode member) {
        member.data.add("m", COLUMNS, "10:01,a,10,1", "10:08,c,20,2");
        member.data.add("m", COLUMNS, "10:29:30,c,30.5,255", "10:30,,40,10");
    }
}
