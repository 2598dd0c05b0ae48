package io.letomq.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;

/**
 * Debian's Chromium, which reaches nothing but loopback. All test classes of a JVM share one,
 * through {@code @RegisterExtension final Browser browser = new Browser()}. A test begins on a
 * blank page at 1280 px, and fails if a script failed or the page's policy blocked anything.
 */
public final class Browser implements BeforeEachCallback, AfterEachCallback {
  private static final String REFUSED_CALL = ".*/api/.*(status of (4..|503)|net::ERR_).*";

  private record Chromium(ChromeDriver driver) implements AutoCloseable {
    @Override
    public void close() {
      driver.quit();
    }
  }

  private ChromeDriver driver;

  /** A browser of the caller's own, to quit. */
  public static ChromeDriver open() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary("/usr/bin/chromium")
            .addArguments(
                "--headless",
                "--no-sandbox",
                "--disable-dev-shm-usage",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost");
    return new ChromeDriver(
        new ChromeDriverService.Builder()
            .usingDriverExecutable(new File("/usr/bin/chromedriver"))
            .build(),
        options);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    driver =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .getOrComputeIfAbsent(Chromium.class, type -> new Chromium(open()), Chromium.class)
            .driver();
    resize(1280, 860);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (context.getExecutionException().isPresent())
      System.out.println("The page showed:\n" + text());
    driver.get("about:blank");
    assertThat(driver.manage().logs().get("browser").getAll())
        .map(LogEntry::getMessage)
        .allMatch(line -> line.matches(REFUSED_CALL));
  }

  public ChromeDriver driver() {
    return driver;
  }

  /** Logs in as the administrator, and waits for the overview. */
  public void logIn(BrokerProcess node) {
    logIn(node, BrokerProcess.USER, BrokerProcess.PASSWORD);
    find("//button[.='Log out']");
  }

  /** Submits the login form of a fresh page, whatever comes of it. */
  public void logIn(BrokerProcess node, String user, String password) {
    driver.get("about:blank");
    driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
    driver.get("http://127.0.0.1:" + node.httpPort() + "/");
    find("//input[@name='user']").sendKeys(user, Keys.TAB, password, Keys.ENTER);
  }

  /** Until the next login, the page refreshes five times a second, and not once in two. */
  public void refreshOften() {
    script(
        "const slow = setTimeout; setTimeout = (task, ms) => slow(task, ms === 2000 ? 200 : ms)");
    script("dispatchEvent(new Event('changed'))");
  }

  /** Goes to a page such as "queues/orders". */
  public void go(String page) {
    script("location.hash = arguments[0]", "#/" + page);
  }

  /** Waits for the first match that is visible and enabled. */
  public WebElement find(String xpath) {
    return use(xpath, element -> {});
  }

  /** Finds a match, and presses Enter on it. */
  public void press(String xpath) {
    type(xpath, Keys.ENTER);
  }

  public void type(String xpath, CharSequence... keys) {
    use(xpath, element -> element.sendKeys(keys));
  }

  /** The matches at this moment, visible or not. */
  public List<WebElement> all(String xpath) {
    return driver.findElements(By.xpath(xpath));
  }

  /** What a reader sees now. */
  public String text() {
    return (String) script("return document.body.innerText");
  }

  public void awaitText(String text) {
    Wait.until("'" + text + "' on the page", () -> text().contains(text));
  }

  public void awaitGone(String xpath) {
    Wait.until(xpath + " to go", () -> all(xpath).isEmpty());
  }

  public Object script(String source, Object... arguments) {
    return driver.executeScript(source, arguments);
  }

  public void resize(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  /** Writes it/target/screenshots/NAME.png. */
  public void screenshot(String name) throws IOException {
    Path folder = Files.createDirectories(BrokerProcess.CHECKOUT.resolve("it/target/screenshots"));
    Files.write(folder.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
  }

  private WebElement use(String xpath, Consumer<WebElement> action) {
    AtomicReference<WebElement> found = new AtomicReference<>();
    Wait.until(
        xpath,
        () -> {
          try {
            for (WebElement element : all(xpath)) {
              if (!element.isDisplayed() || !element.isEnabled()) continue;
              action.accept(element);
              found.set(element);
              return true;
            }
            return false;
          } catch (StaleElementReferenceException redrawn) {
            return false;
          }
        });
    return found.get();
  }
}
