package tarn.itests.web;

import static tarn.itests.harness.NodeRestClient.eventually;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import tarn.itests.harness.NodeRestClient;
import tarn.itests.harness.RequiredPrograms;

/** Headless Chromium, found on the PATH so that Selenium downloads nothing, and kept from calling anything outside. */
final class HeadlessBrowser implements AutoCloseable {
    private final ChromeDriver driver;

    HeadlessBrowser(Path downloads) throws IOException {
        ChromeOptions options = new ChromeOptions()
                .setBinary(RequiredPrograms.require("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                        "--window-size=1280,900")
                .setExperimentalOption("prefs", Map.of("download.default_directory", downloads.toString()));
        if (Files.getAttribute(downloads, "unix:uid").equals(0)) {
            // Chromium does not start as root with its sandbox on.
            options.addArguments("--no-sandbox");
        }
        options.setCapability(ChromeOptions.LOGGING_PREFS, Map.of(LogType.BROWSER, "SEVERE"));
        ChromeDriverService service = new ChromeDriverService.Builder()
                .usingDriverExecutable(new File(RequiredPrograms.require("chromedriver")))
                .withTimeout(NodeRestClient.PATIENCE)
                .withEnvironment(Map.of("TZ", "Europe/Berlin"))
                .build();
        driver = new ChromeDriver(service, options);
    }

    ChromeDriver driver() {
        return driver;
    }

    /** Loads a page afresh, even if only the fragment differs. */
    void open(String address) {
        driver.get("about:blank");
        driver.get(address);
    }

    WebElement find(String selector) {
        return await(By.cssSelector(selector));
    }

    /** Clicks the link or button that has this text or label. */
    void click(String text) {
        await(By.xpath("(//a|//button)[.='%1$s' or *[1]='%1$s' or @aria-label='%1$s']".formatted(text)))
                .click();
    }

    /** Waits until an element's text, with its white space made single blanks, holds this text. */
    void awaitText(String selector, String expected) {
        eventually()
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .until(
                        () -> driver.findElement(By.cssSelector(selector))
                                .getText()
                                .replaceAll("\\s+", " "),
                        text -> text.contains(expected));
    }

    /** Script errors and breaches of the security policy since the last call. Refused requests are not among them. */
    List<String> faults() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.matches(".*status of (400|401|403|503).*"))
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }

    private WebElement await(By locator) {
        return eventually()
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .alias(locator.toString())
                .until(() -> driver.findElement(locator), WebElement::isDisplayed);
    }
}
