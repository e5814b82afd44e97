package tarn.itests.sql;

import static tarn.itests.harness.NodeRestClient.eventually;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;
import tarn.itests.harness.fault.PeerRelay;
import tarn.itests.sql.ModelledPlant.Change;
import tarn.itests.sql.ModelledPlant.Loader;

/**
 * Two replicas and a site with ordinary tables take loads, changes and retention while they are killed and parted, and
 * must agree with SQLite. Small chunks are merged in the background all the while. {@code -Dseed} and {@code -Drounds}
 * give other and longer histories.
 */
class ChangeModelIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final long SEED = Long.getLong("seed", 1);
    private static final int ROUNDS = Integer.getInteger("rounds", 3);
    private static final int STEPS_PER_ROUND = 15;
    private static final int BOTH = 0b011;

    private final Random random = new Random(SEED);
    private final PeerRelay relay = new PeerRelay();
    private final TarnNode master = NODES.create("master");
    private final TarnNode one = operator("one", "pair");
    private final TarnNode two = operator("two", "pair");
    private final TarnNode site = operator("site", "single");
    private final List<Loader> loaders = List.of(new Loader(one, BOTH), new Loader(two, BOTH), new Loader(site, 0b100));
    private ModelledPlant plant;

    private TarnNode operator(String name, String cluster) {
        return NODES.create("operator")
                .name(name)
                .flag("--master", relay.address(master))
                .cluster(cluster)
                .javaOptions("-Xmx128m -Dtarn.replica.timeout.millis=600");
    }

    @Test
    void theNetworkAgreesWithSqliteGivenTheSameHistory() throws Exception {
        try (relay;
                ModelledPlant modelled = new ModelledPlant(random)) {
            plant = modelled;
            start();
            for (int round = 0; round < ROUNDS; round++) {
                for (int step = 0; step < STEPS_PER_ROUND; step++) {
                    step(loaders);
                }
                plant.shortenRetention(site);
                switch (round % 3) {
                    case 0 -> partReplicas();
                    case 1 -> killDuringChange();
                    default -> keepReplicaAway();
                }
                for (Loader loader : loaders) {
                    eventually().atMost(Duration.ofSeconds(20)).untilAsserted(() -> plant.checkRows(loader));
                }
                awaitReplicas();
                plant.checkAnswers(pick(loaders).node());
            }
        }
    }

    private void start() throws SQLException {
        NodeExtension.startAll(master, one, two, site);
        List.of(one, two).forEach(relay::front);
        site.post("connect dbms plant where type = sqlite and layout = rows").ok();
        for (Loader loader : loaders) {
            eventually().until(() -> {
                String listed = loader.node()
                        .get("blockchain get operator bring.ip_port")
                        .text();
                return listed.contains(relay.address(one))
                        && listed.contains(relay.address(two))
                        && listed.contains(site.address());
            });
        }
        awaitReplicas();
        plant.create(site, loaders.subList(1, 3));
    }

    private void step(List<Loader> running) throws SQLException {
        Loader loader = pick(running);
        switch (random.nextInt(12)) {
            case 0, 1, 2, 3 -> plant.load(loader);
            case 4, 5 -> plant.loadKeys(loader);
            case 6 -> plant.renameKeyedColumn(loader.node());
            default -> {
                Change change = plant.anyChange();
                plant.record(change, loader.node().change(change.tarn()));
            }
        }
        plant.checkAnswers(pick(running).node());
    }

    /** Each takes rows and changes of its own. Only one updates, so that the order of counters decides nothing. */
    private void partReplicas() throws SQLException {
        plant.note("parted");
        relay.part(one, two);
        List<Loader> apart = List.of(new Loader(one, 0b001), new Loader(two, 0b010));
        Loader updater = pick(apart);
        for (int step = 0; step < 8; step++) {
            Loader member = pick(apart);
            plant.load(member);
            Change change = member.equals(updater) && random.nextBoolean() ? plant.update() : plant.deletion();
            if (member.equals(updater)) {
                plant.loadKeys(member);
            }
            RestResponse reply = member.node().change(change.tarn(), "destination", "");
            plant.recordApart(change, member, reply);
        }
        plant.share(BOTH);
        plant.checkAnswers(site);
        relay.heal();
    }

    private void killDuringChange() throws SQLException {
        TarnNode victim = pick(loaders).node();
        Change change = plant.update();
        String[] key = {"Idempotency-Key", "change-" + random.nextLong()};
        plant.note("killed " + victim.name());
        CompletableFuture<RestResponse> first = CompletableFuture.supplyAsync(() -> site.change(change.tarn(), key));
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(random.nextInt(40)));
        victim.kill();
        first.exceptionally(noReply -> null).join();
        victim.start();
        awaitReplicas();
        plant.record(change, eventually().until(() -> site.change(change.tarn(), key), reply -> reply.status() == 200));
    }

    private void keepReplicaAway() throws SQLException {
        Loader away = loaders.get(random.nextInt(2));
        plant.note(away.node().name() + " is away");
        away.node().kill();
        List<Loader> running =
                loaders.stream().filter(each -> !each.equals(away)).toList();
        for (int step = 0; step < STEPS_PER_ROUND; step++) {
            step(running);
        }
        plant.shortenRetention(site);
        away.node().start();
    }

    private void awaitReplicas() {
        for (TarnNode node : List.of(one, two)) {
            node.awaitCopies(2);
            eventually()
                    .until(() -> node.get("get cluster info where format = json")
                            .json()
                            .findValuesAsText("state")
                            .equals(List.of("active", "active")));
        }
    }

    private Loader pick(List<Loader> among) {
        return among.get(random.nextInt(among.size()));
    }
}
