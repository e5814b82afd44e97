package tarn.itests.network;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Base64;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.NodeRestClient;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** Commands sent between the nodes of a loopback network that has no key. */
class RemoteCommandsIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static TarnNode there;
    private static TarnNode here;

    @BeforeAll
    static void start() {
        there = NODES.create("master").name("there");
        here = NODES.create("query").name("here").master(there);
        NodeExtension.startAll(there, here);
        NodeRestClient.eventually()
                .untilAsserted(() -> assertEquals(
                        2,
                        here.get("test network where format=json").ok().json().size()));
    }

    @Test
    void repliesComeUnderEachNodesAddressAsTextOrJson() {
        String both = there.address() + "," + here.address();
        assertEquals(
                "\r\n[From Node %s] there\r\n[From Node %s] here".formatted(there.address(), here.address()),
                here.get("get !!node_name", "destination", both).ok().text());
        JsonNode status = here.get("run client (blockchain get master bring.ip_port) get status where format=json")
                .ok()
                .json();
        assertEquals("running", status.path(there.address()).path("status").asText());
        here.get("get status", "destination", "blockchain get operator bring.ip_port")
                .refused(400, "finds no node");
        here.get("get status", "destination", "127.0.0.1:" + there.restPort()).refused(400, "REST port");
        here.get("get nonsense", "destination", there.address()).refused(400, there.address(), "nonsense");
    }

    @Test
    void aLocalValueArrivesAsText() {
        here.postBody("note = !sent", "<sent=\"a 'b' and c = !d\">", "destination", there.address())
                .ok();
        assertEquals("a 'b' and c = !d", there.get("get !note").ok().text());
    }

    @Test
    void aCommandGainsNoRightsByTravelling() {
        here.get("x = 1", "destination", there.address()).refused(400, "GET");
        here.post("run client (" + there.address() + ") id remove user where name = x", here.asAdmin())
                .refused(403, "admin", "--network-key");
    }

    @Test
    void aFrozenNodeIsNamedAndLeftOutOnlyOnRequest() {
        String both = there.address() + "," + here.address();
        there.freeze();
        try {
            here.get("get status", "destination", both, "timeout", "1").refused(503, there.address());
            RestResponse partial = here.get("get status", "destination", both, "timeout", "2", "subset", "true")
                    .ok();
            assertEquals(there.address(), partial.header("Tarn-Missing"));
            JsonNode nodes = here.get("test network where timeout = 1 and format = json")
                    .ok()
                    .json();
            assertEquals("-", nodes.at("/0/Status").asText());
        } finally {
            there.thaw();
        }
        NodeRestClient.eventually()
                .untilAsserted(
                        () -> assertFalse(here.get("test node").ok().text().contains("FAILED")));
    }

    @Test
    void aNodeWithUsersServesOnlyThoseWhoAuthenticatedSomewhere() {
        String[] ann = {"Authorization", "Basic " + Base64.getEncoder().encodeToString("ann:secret".getBytes(UTF_8))};
        String[] adminThere = there.asAdmin();
        String[] adminHere = here.asAdmin();
        String to = "run client (" + there.address() + ") ";
        there.post("id add user where name = bob and password = secret", adminThere)
                .ok();
        try {
            here.get(to + "get status").refused(403, "id add user");
            here.post("id add user where name = ann and password = secret and type = reader", adminHere)
                    .ok();
            here.get(to + "get status", ann).ok();
            here.post(to + "x = 1", ann).refused(403, "writer");
            here.post(to + "x = 1", adminHere).ok();
            assertFalse((here.log() + there.log()).contains("secret"));
        } finally {
            there.post("id remove user where name = bob", adminThere);
            here.post("id remove user where name = ann", adminHere);
        }
    }
}
