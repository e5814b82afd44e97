package tarn.itests.web;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** The console of a query node, whose network has one cluster of two operators. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class WebConsoleIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final String MARKUP = "<img src=x onerror=alert(1)>";
    private static final int AFTER_THE_REST = Order.DEFAULT + 1;

    @TempDir
    static Path downloads;

    private static TarnNode query;
    private static TarnNode main;
    private static TarnNode replica;
    private static HeadlessBrowser browser;

    @BeforeAll
    static void start() throws IOException {
        TarnNode master = NODES.create("master").name("master");
        query = NODES.create("query").name("desk").master(master);
        main = NODES.create("operator").name("north").cluster("site").master(master);
        NodeExtension.startAll(master, query, main);
        replica = NODES.create("operator")
                .name("spare")
                .cluster("site")
                .master(master)
                .launch();
        browser = new HeadlessBrowser(downloads);
        replica.awaitReady();
        Instant start = Instant.parse("2026-03-01T10:00:00Z");
        List<Map<String, Object>> readings = IntStream.range(0, 3_000)
                .mapToObj(i -> Map.<String, Object>of(
                        "timestamp", start.plusSeconds(i).toString(), "pump", "P" + i % 2, "flow", i, "order", 7.5))
                .toList();
        main.put("pumps", readings).ok();
        main.put(
                        "remarks",
                        List.of(
                                Map.of("note", MARKUP, "n", 9_007_199_254_740_993L),
                                Map.of("note", "=1+1,\"é\"", "n", -5),
                                Map.of("note", "refused", "timestamp", MARKUP)))
                .ok();
        eventually()
                .until(() -> query.get("get data nodes where format=json")
                                .ok()
                                .json()
                                .size()
                        == 4);
    }

    @AfterEach
    void thePageRanWithoutFaults() {
        assertEquals(List.of(), browser.faults());
    }

    @AfterAll
    static void quit() {
        if (browser != null) {
            browser.close();
        }
    }

    @Test
    void aBrowserIsSentToTheConsoleAndOtherClientsAreNot() {
        browser.open(query.uri("/").toString());
        browser.awaitText("main", "3,000 rows in plant.pumps");
        assertEquals(query.uri("/console/").toString(), browser.driver().getCurrentUrl());
        assertTrue(query.request("GET", "/", "").ok().text().contains("running"));
    }

    @Test
    void onlyTheConsolesOwnFilesAreServed() {
        RestResponse page = query.request("GET", "/console/", "").ok();
        assertTrue(page.header("Content-Security-Policy").startsWith("default-src 'none'; script-src 'self';"));
        query.request("GET", "/console/missing.js", "").refused(404);
        query.request("GET", "/console/pages/", "").refused(404);
    }

    @Test
    void aClickOnAColumnChartsItAndZoomingFetchesFinerBuckets() throws IOException {
        open("tables/plant/pumps");
        browser.click("order");
        browser.awaitText(".u-legend", "average7.5");
        browser.click("flow");
        browser.awaitText(".u-legend", "max2,999");
        assertFalse(download("pumps-flow").get(1).endsWith(",0,0,0"), "a bucket holds several rows");

        new Actions(browser.driver())
                .moveToElement(browser.find(".u-over"))
                .clickAndHold()
                .moveByOffset(20, 0)
                .moveByOffset(20, 0)
                .release()
                .moveToElement(browser.find("h1"))
                .perform();
        browser.awaitText(".u-legend", "max1,6");
        String[] bucket = download("pumps-flow").get(1).split(",", -1);
        assertEquals(bucket[2], bucket[3], "a bucket holds one row");

        browser.click("Reset");
        browser.find("select").sendKeys("pump");
        browser.awaitText(".u-legend", "pump P12,9");
    }

    @Test
    void theKeyboardRunsAndRecallsQueriesInTheBrowsersZone() {
        open("query");
        run("select timestamp, flow from pumps\nwhere flow < 2 order by flow");
        browser.awaitText(".grid", "2026-03-01 11:00:00.000000 0");
        browser.click("Chart");
        browser.awaitText(".u-legend", "flow1");
        run("get status");
        browser.awaitText("pre", "desk@");

        browser.find("textarea").sendKeys(Keys.chord(Keys.ALT, Keys.ARROW_UP));
        assertTrue(browser.find("textarea").getDomProperty("value").startsWith("select timestamp"));
        open("query");
        browser.awaitText(".menu", "get status select timestamp");
    }

    @Test
    void sqlNeedNotBeginWithSelect() {
        open("query");
        run("with one as (select 41 as n) select n + 1 as answer from one");
        browser.awaitText(".grid", "42");
        run("explain select flow from pumps");
        browser.awaitText(".grid", "Scan");
        run("drop view if exists absent");
        browser.awaitText(".grid", "There is no view");
    }

    @Test
    void anErrorIsShownInTheNodesWords() {
        open("query");
        run("select flw from pumps");
        browser.awaitText(
                "[role=alert]",
                query.query("select flw from pumps").json().get("err_text").asText());
    }

    @Test
    void storedTextStaysTextInThePageAndInTheCsv() throws IOException {
        open("query");
        run("select note, n from remarks order by n");
        browser.awaitText(".grid", MARKUP + " 9007199254740993");
        assertEquals(
                List.of("\ufeff\"note\",\"n\"", "\"'=1+1,\"\"é\"\"\",-5", "\"" + MARKUP + "\",9007199254740993"),
                download("result"));
        browser.click("Refused rows");
        browser.awaitText(".grid", "north plant.remarks row 3: column 'timestamp': '" + MARKUP + "'");
        assertEquals(List.of(), browser.driver().findElements(By.cssSelector("main img")));
    }

    @Test
    void ratesAndBundlesComeFromTheOperators() {
        open("ingest");
        browser.awaitText(".grid", "north plant.pumps 0 3,000");
        eventually().until(() -> {
            main.stream("ticks", "{\"n\": 1}").ok();
            return browser.driver().executeScript("return document.querySelector('.figure strong').textContent")
                            instanceof String rate
                    && !rate.equals("0");
        });
        browser.click("Bundles");
        browser.awaitText(".grid", "tarn.console");
        browser.find("select").sendKeys("north");
        browser.awaitText(".grid", "tarn.operator");
    }

    @Test
    void noPageIsWiderThanATablet() {
        Dimension usual = browser.driver().manage().window().getSize();
        browser.driver().manage().window().setSize(new Dimension(768, 1024));
        for (String page : List.of("tables/plant/pumps", "nodes", "ingest", "refused", "bundles")) {
            open(page);
            browser.find(".grid");
            assertEquals(true, browser.driver().executeScript("return document.body.scrollWidth <= innerWidth"), page);
        }
        browser.driver().manage().window().setSize(usual);
    }

    @Test
    @Order(AFTER_THE_REST)
    void aReplicaThatIsDownShowsHowFarItIsBehind() {
        open("nodes");
        browser.awaitText(".grid", "site north main up in step site spare replica up in step");
        replica.kill();
        main.put("late", "[{\"n\": 1}, {\"n\": 2}]").ok();
        open("nodes");
        browser.awaitText(".grid", "spare replica down 2 behind");
        browser.click("Refused rows");
        browser.awaitText("[role=alert]", replica.address());
        browser.awaitText(".grid", "plant.remarks");
    }

    @Test
    @Order(AFTER_THE_REST + 1)
    void onceThereAreUsersEachHasTheirOwnRight() {
        String[] admin = query.asAdmin();
        query.post("id add user where name = viewer and password = long-phrase and type = reader", admin)
                .ok();
        for (String path : List.of("/console/", "/metrics")) {
            query.request("GET", path, "").refused(401);
        }
        query.request("POST", "/query", "{}").refused(401);

        browser.open("http://viewer:long-phrase@127.0.0.1:" + query.restPort() + "/console/#/query");
        run("select count(*) from pumps");
        browser.awaitText(".grid", "3000");
        run("set node name other");
        browser.awaitText("[role=alert]", "viewer");

        query.post("id add user where name = viewer and password = long-phrase and dbms = plant", admin)
                .ok();
        browser.open("http://viewer:long-phrase@127.0.0.1:" + query.restPort() + "/console/#/refused");
        browser.awaitText(".grid", "plant.remarks");
    }

    private static void open(String page) {
        browser.open(query.uri("/console/#/" + page).toString());
    }

    private static void run(String text) {
        WebElement editor = browser.find("textarea");
        editor.clear();
        editor.sendKeys(text, Keys.chord(Keys.CONTROL, Keys.ENTER));
    }

    private static List<String> download(String name) throws IOException {
        Path file = downloads.resolve(name + ".csv");
        Files.deleteIfExists(file);
        browser.click("Download CSV");
        eventually().until(() -> Files.exists(file) && Files.size(file) > 0);
        return Files.readAllLines(file);
    }
}
