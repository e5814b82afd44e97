package tarn.itests.access;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.TarnNode;

/** The users of a query node, and what they may do on an operator that has none of its own. */
class RightsIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    /** One letter from the name of a database that the confined user has and no node holds, to invite a suggestion. */
    private static final String HIDDEN = "payroll";

    private static TarnNode query;
    private static TarnNode site;
    private static String[] admin;
    private static String[] confined;
    private static String[] writer;

    @BeforeAll
    static void start() {
        TarnNode master = NODES.create("master");
        site = NODES.create("operator").cluster("north").master(master);
        query = NODES.create("query").master(master);
        NodeExtension.startAll(master, site, query);
        for (String dbms : List.of("plant", HIDDEN)) {
            site.put(
                            "t",
                            "[{\"timestamp\": \"2026-01-01 00:00:00\", \"v\": 1}, {\"timestamp\": \"never\"}]",
                            "dbms",
                            dbms)
                    .ok();
            site.put(
                            "t",
                            "[{\"timestamp\": \"2026-01-02 00:00:00\", \"v\": 1}, {\"timestamp\": \"never\"}]",
                            "dbms",
                            dbms)
                    .ok();
            site.post("partition " + dbms + " t using insert_timestamp by 1 day")
                    .ok();
            site.post(
                            "run msg client where broker = rest and topic = (name = %s and dbms = %1$s and table = m and column.v.int = \"bring [v]\")"
                                    .formatted(dbms))
                    .ok();
        }
        site.post(
                        "run msg client where broker = rest and topic = (name = any and dbms = \"bring [db]\" and table = m and column.v.int = \"bring [v]\")")
                .ok();
        site.post("note = " + HIDDEN).ok();
        site.post("db_password = hunter2").ok();
        eventually()
                .untilAsserted(
                        () -> query.sql(HIDDEN, "", "select count(*) from t").ok());
        site.sql(HIDDEN, "", "select count(*) from t").ok();
        site.sql(HIDDEN, "", "select nothing from t").refused(400);
        admin = query.asAdmin();
        confined = addUser(query, admin, "cleo", "dbms = (plant, payrol)");
        writer = addUser(query, admin, "walt", "type = writer");
    }

    @Test
    void noCommandTellsAConfinedUserOfAnotherDatabase() {
        List<String> lines = new ArrayList<>(List.of(
                "query status all",
                "query explain all",
                "query destination all",
                "get tables where dbms = payrol",
                "get rows count where dbms = payrol"));
        for (JsonNode help : site.get("help where format = json").ok().json()) {
            if (!help.get("changes").asBoolean()) {
                lines.add(help.get("phrase").asText());
            }
        }
        for (String line : lines) {
            for (String destination : List.of("", site.address())) {
                String reply = query.get(line, with(confined, "destination", destination))
                        .text();
                assertFalse(reply.contains(HIDDEN), line + " gave " + reply);
            }
        }
        for (String line : List.of(
                "get databases",
                "get tables",
                "get rows count",
                "get partitions",
                "get tsd details",
                "get operator",
                "get streaming",
                "get data nodes",
                "get virtual tables",
                "get msg clients",
                "test data",
                "test cluster databases")) {
            assertTrue(
                    query.get(line, with(confined, "destination", site.address()))
                            .ok()
                            .text()
                            .contains("plant"),
                    line);
        }
        assertEquals(
                "[\"plant.t\"]",
                query.request("POST", "/search", "{\"target\": \".t\"}", confined)
                        .ok()
                        .text());
    }

    @Test
    void aConfinedUserQueriesItsOwnDatabasesAlone() {
        assertEquals(query.count("t", admin), query.count("t", confined));
        for (String dbms : List.of(HIDDEN, "almgm", "blockchain", "system_query", "missing")) {
            query.sql(dbms, "", "select * from t", confined).refused(403, "confined");
        }
        for (String options : List.of("include=(" + HIDDEN + ".t)", "extend=(+note)", "drop=false")) {
            query.sql("plant", options, "select v from t", confined).refused(403, "cleo");
        }
        assertFalse(query.sql("payrol", "", "select v from t", confined)
                .refused(400)
                .text()
                .contains(HIDDEN));
        for (String line : List.of("blockchain get *", "get files !!prep_dir", "get scheduler", "!!note")) {
            query.get(line, with(confined, "destination", site.address())).refused(403, "confined");
        }
        assertEquals(
                "payrol, plant",
                query.get("get user where format = json", confined)
                        .ok()
                        .json()
                        .at("/0/DBMS")
                        .asText());
    }

    @Test
    void aConfinedUserSendsRowsToItsOwnDatabasesAlone() {
        String[] siteAdmin = site.asAdmin();
        String[] local = addUser(site, siteAdmin, "sam", "dbms = plant");
        try {
            site.put("s", "{\"v\": 1}", local).ok();
            site.put("s", "{\"v\": 1}", with(local, "dbms", HIDDEN)).refused(403, "confined");
            site.postBody("data", "{\"v\": 1}", with(local, "topic", "plant")).ok();
            site.postBody("data", "{\"v\": 1}", with(local, "topic", HIDDEN)).refused(403, "confined", "that topic");
            String mixed = "[{\"db\": \"plant\", \"v\": 2}, {\"db\": \"" + HIDDEN + "\", \"v\": 3}]";
            site.postBody("data", mixed, with(local, "topic", "any")).refused(403, "confined");
            assertEquals(1, site.count("m", local));
            String metrics = site.request("GET", "/metrics", "", local).ok().text();
            assertTrue(metrics.contains("plant") && !metrics.contains(HIDDEN), metrics);
        } finally {
            site.post("id remove user where name = sam", siteAdmin).ok();
        }
    }

    @Test
    void aWriterChangesDataOnAnotherNodeButOnlyAnAdminReconfiguresIt() {
        String to = "run client (" + site.address() + ") ";
        site.put("doomed", "{\"v\": 1}").ok();
        query.post(to + "drop table doomed where dbms = plant", writer).ok();
        query.post(to + "blockchain insert where policy = {\"note\": {\"id\": \"n1\"}}", writer)
                .ok();
        for (String line :
                List.of("exit node", "exit operator", "x = 1", "run client (" + site.address() + ") exit node")) {
            query.post(to + line, writer).refused(403, "admin");
        }
        query.post(to + "run operator", admin).ok();
        JsonNode log = site.get("get audit log where user = walt and format = json", site.asAdmin())
                .ok()
                .json();
        assertEquals("drop table doomed where dbms = plant", log.at("/0/Change").asText());
        assertEquals("127.0.0.1 via " + query.address(), log.at("/0/From").asText());
    }

    @Test
    void anotherNodesSecretStaysThere() {
        query.get("run client (" + site.address() + ") get files !!db_password", admin)
                .refused(403, "secret");
        query.post("run client (" + site.address() + ") file get !!db_password !prep_dir/", admin)
                .refused(403, "secret");
        query.sql("plant", "extend=(+db_password)", "select v from t", admin).refused(403, "secret");
        assertFalse((site.log() + query.log()).contains("hunter2"));
    }

    @Test
    void aKeptResultIsAudited() {
        query.sql("plant", "drop=false and table=kept", "select v from t", writer)
                .ok();
        assertTrue(query.get("get audit log", admin).ok().text().contains("table=kept"));
    }

    @Test
    void tasksStopWithTheirOwnerOnEveryNode() {
        String[] ada = addUser(query, admin, "ada", "type = admin");
        String schedule = "schedule time = 0.2 seconds task get status";
        query.post(schedule, ada).ok();
        query.post("run client (" + site.address() + ") " + schedule, ada).ok();
        eventually().until(() -> site.get("get scheduler").text().contains("Success"));
        query.post("id remove user where name = ada", admin).ok();
        assertTrue(query.get("get scheduler", admin).ok().text().contains("Stopped"));
        eventually().until(() -> site.get("get scheduler").text().contains("Stopped"));
    }

    private static String[] addUser(TarnNode node, String[] asAdmin, String name, String options) {
        node.post("id add user where name = " + name + " and password = phrase and " + options, asAdmin)
                .ok();
        return new String[] {
            "Authorization",
            "Bearer "
                    + node.post("id create token where name = " + name, asAdmin)
                            .ok()
                            .text()
        };
    }

    private static String[] with(String[] credentials, String name, String value) {
        return new String[] {credentials[0], credentials[1], name, value};
    }
}
