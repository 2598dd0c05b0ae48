package io.letomq.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Client;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.openqa.selenium.Keys;
import tools.jackson.databind.JsonNode;

/** Sending, editing, downloading and finding messages in the console, and its page of the store. */
class ConsoleMessagesTest extends ConsoleFixture {
  private static final long ORDER = 1234567890123461021L;
  private static final String ALL = Keys.chord(Keys.CONTROL, "a");

  @TempDir Path folder;

  @Override
  BrokerProcess start() throws Exception {
    return BrokerProcess.on(Store.chosen())
        .yaml(
            ApiClient.VIEWERS
                + "address-settings: [{match: '#', max-delivery-attempts: 1, history: 1d}]")
        .start();
  }

  @Test
  void aFileIsSentWithTypedPropertiesAndComesBackAsADownload() throws Exception {
    byte[] content = {0, -1, 13, 10, 7};
    Path file = Files.write(folder.resolve("scan.bin"), content);
    api.call("POST", "/queues", "{`name`: `scans`}");
    open("queues/scans");
    browser.press("//button[.='Send']");
    Path large = Files.write(folder.resolve("large"), new byte[800 << 10]);
    browser.type(field("Or a file"), large.toString());
    browser.press("//dialog//button[.='Send']");
    browser.awaitText("Send a larger one with leto send.");
    browser.type(field("Or a file"), file.toString());
    addProperty("order", "short", "" + ORDER);
    browser.type(field("Priority"), ALL, "7");
    browser.type(field("Delay in seconds"), "3600", Keys.ENTER);
    browser.awaitText("a whole number from -32768 to 32767");
    browser.press("//dialog//button[.='Remove']");
    addProperty("order", "long", "" + ORDER);
    browser.press("//dialog//button[.='Send']");
    browser.awaitText("Sent. It is due in 3600 s.");

    JsonNode sent = api.get("/queues/scans/messages?filter=order=" + ORDER).at("/messages/0");
    assertThat(sent.path("priority").asInt()).isEqualTo(7);
    assertThat(sent.path("deliverAtMs").asLong()).isGreaterThan(System.currentTimeMillis());
    browser.press("//summary");
    browser.find("//dt[.='order (long)']/following-sibling::dd[.='" + ORDER + "']");
    browser.press("//button[.='Download']");
    assertThat(downloaded("message-" + sent.path("id") + ".bin")).hasBinaryContent(content);
  }

  @ParameterizedTest
  @EnumSource
  void aDeadLetterIsResentWithOnlyWhatWasEdited(Client client) throws Exception {
    String queue = "edited." + client;
    String body = "x".repeat(70_000) + "\r\nend";
    try (Connection connection = broker.connect(client)) {
      Session session = connection.createSession();
      Message message = session.createTextMessage(body);
      message.setLongProperty("order", ORDER);
      message.setByteProperty("tries", (byte) 1);
      message.setFloatProperty("ratio", 0.1f);
      message.setStringProperty("lines", "a\nb");
      message.setStringProperty("wrong", queue);
      Object nested = client == Client.OPENWIRE ? Map.of("n", 1) : null;
      message.setObjectProperty("nested", nested);

      message.setJMSCorrelationID("c-1");

      MessageProducer producer = session.createProducer(session.createQueue(queue));
      producer.setPriority(6);
      producer.send(message);
      api.poison(queue);

      open("dead-letters");
      browser.press("//tr[td[.='" + queue + "']]//button[.='Show']");

      browser.press("//summary");
      browser.press("//button[.='Edit and resend…']");
      browser.type("//dialog//textarea", Keys.chord(Keys.CONTROL, Keys.END), "!");
      browser.type("//input[@aria-label='Value of tries']", ALL, "2");
      browser.press("//input[@aria-label='Value of wrong']/../button");
      browser.press("//dialog//button[.='Resend']");
      browser.awaitText("Resent message");

      Message resent =
          session.createConsumer(session.createQueue(queue)).receive(Wait.PATIENCE.toMillis());
      assertThat(resent.getBody(String.class)).isEqualTo(body + "!");
      assertThat(properties(resent, "order", "tries", "ratio", "lines", "nested", "wrong"))
          .containsExactly(ORDER, (byte) 2, 0.1f, "a\nb", nested, null);
      assertThat(resent.propertyExists("nested")).isTrue();
      assertThat(resent.getJMSMessageID()).isEqualTo(message.getJMSMessageID());
      assertThat(resent.getJMSCorrelationID()).isEqualTo("c-1");
      assertThat(resent.getJMSPriority()).isEqualTo(6);
      assertThat(api.texts("DLQ", "wrong = '" + queue + "'")).isEmpty();
    }
  }

  @Test
  void anEditOfAMessageThatHasGoneSendsNothing() throws Exception {
    api.fill("late", 1);
    api.fill("late.target", 1);
    open("queues/late");
    browser.press("//summary");
    browser.press("//button[.='Edit and resend…']");
    browser.find("//dialog");
    api.call("POST", "/queues/late/purge", "");
    browser.type(field("To the queue"), "late.target", Keys.ENTER);
    browser.awaitText("Nothing was sent");
    assertThat(api.depth("late.target")).isOne();
  }

  @Test
  void aSearchFindsWhatHasLeftAndReplaysOnlyThat() throws Exception {
    api.fill("found", 3);
    JsonNode second = api.get("/queues/found/messages").at("/messages/1");
    api.call("POST", "/queues/found/purge", "");
    open("search");
    browser.type(field("Id or property"), second.path("messageId").asString(), Keys.ENTER);
    browser.awaitText("The search has reached its end.");
    browser.press("//summary[contains(., 'left found: purged by admin')]");
    browser.press("//button[.='Download']");
    assertThat(downloaded(".txt")).hasContent("m1");
    browser.press("//button[.='Replay…']");
    browser.press("//dialog//button[.='Count']");
    browser.awaitText("Replay 1 message into found?");
    browser.press("//dialog//button[.='Replay']");
    browser.awaitText("Replayed 1 message into found.");
    browser.awaitText("waiting in found");
    assertThat(api.texts("found", "")).containsExactly("m1");
  }

  @Test
  void aSearchSaysThatItStoppedEarlyAndGoesOn() throws Exception {
    api.fill("many", 60);
    open("search?filter=n>=0&queue=many");
    browser.awaitText("The search stopped early");
    browser.press("//button[.='Next page']");
    browser.awaitText("m59");
    browser.awaitText("The search has reached its end.");
  }

  @Test
  void aReplayTakesOnlyWhatWasCounted() throws Exception {
    api.fill("undone", 3);
    api.call("POST", "/queues/undone/purge", "");
    open("queues/undone");
    browser.press("//a[.='History']");
    browser.type(field("Filter"), "n >= 1", Keys.ENTER);
    browser.awaitGone("//summary[contains(., 'm0')]");
    browser.press("//button[.='Replay all of these…']");
    browser.press("//dialog//button[.='Count']");
    browser.awaitText("Replay 2 messages into undone?");
    api.fill("undone", 5);
    api.call("POST", "/queues/undone/purge", "");
    browser.press("//dialog//button[.='Replay']");
    browser.awaitText("Replayed 2 messages");
    assertThat(api.texts("undone", "")).containsExactly("m1", "m2");
  }

  @Test
  void theStoreIsShownBackedUpAndCheckedForAMove() throws Exception {
    api.call("POST", "/addresses/heavy/messages", "{`text`: `%s`}".formatted("x".repeat(900_000)));
    open("store?queues.search=heavy");
    browser.find("//tr[td[.='Since going live']]/td[starts-with(., '≤')]");
    browser.find("//tr[td[.='heavy']]/td[starts-with(., '879')]");
    browser.press("//button[.='Back up…']");
    browser.press("//dialog//button[.='Back up']");
    assertThat(broker.leto("data", "check", downloaded(".leto")).exit()).isZero();
    browser.find("//tr[td[.='Backup']]/td[.='Done']");

    browser.press("//button[.='Check a migration…']");
    browser.type("//input[@name='to']", folder.resolve("journal").toString(), Keys.ENTER);
    browser.find("//tr[td[starts-with(., 'Check of a migration to the journal')]]/td[.='Done']");
  }

  @Test
  void aRunningBackupIsShownAndStoppedAndTheStoreIsMoved() throws Exception {
    try (BrokerProcess moving = BrokerProcess.on(Store.chosen()).start()) {
      ApiClient its = new ApiClient(moving);
      // More than the sockets' buffers take, so that a backup that nobody reads keeps running.
      String body = "{`text`: `%s`}".formatted("x".repeat(1_000_000));
      for (int i = 0; i < 20; i++) its.call("POST", "/addresses/bulk/messages", body);
      browser.logIn(moving);
      browser.refreshOften();
      browser.go("store");
      try (InputStream unread =
          HttpClient.newHttpClient()
              .send(
                  moving.adminRequest("/api/store/export").POST(BodyPublishers.noBody()).build(),
                  BodyHandlers.ofInputStream())
              .body()) {
        browser.press("//tr[td[.='Backup']]//button[.='Stop…']");
        browser.press("//dialog//button[.='Stop']");
        browser.find("//tr[td[.='Backup']]/td[.='Cancelled']");
        assertThatIOException().isThrownBy(unread::readAllBytes);
      }
      browser.press("//button[.='Migrate…']");
      browser.type("//input[@name='to']", "data/moved", Keys.ENTER);
      browser.find("//tr[td[starts-with(., 'Migration to')]]/td[.='Done']");
      assertThat(moving.configFile()).content().contains("data/moved");
      assertThat(its.depth("bulk")).isEqualTo(20);
      browser.driver().get("about:blank");
    }
  }

  @Test
  void theExamplesOfTheManualWork() throws Exception {
    List<MatchResult> examples =
        Pattern.compile("curl .*?8161/api([^ '\\n]+)(?: -d '([^']+)')?")
            .matcher(Files.readString(BrokerProcess.CHECKOUT.resolve("docs/messages.md")))
            .results()
            .toList();
    api.call("POST", examples.get(1).group(1), examples.get(1).group(2));
    api.call("POST", "/queues/orders/move", "{`to`: `DLQ`}");
    Callable<String> id =
        () -> api.get(examples.get(0).group(1)).at("/hits/0/message/id").asString();
    api.call("POST", examples.get(2).group(1).replace("$ID", id.call()), examples.get(2).group(2));
    assertThat(api.attempt("GET", examples.get(3).group(1).replace("$ID", id.call()), "").body())
        .isEqualTo("three pizzas");
  }

  @Test
  void aBodyOfAnySizeAndKindIsAnAttachmentThatNothingRenders() throws Exception {
    String large = "größe <script>".repeat(100_000);
    try (Connection connection = broker.connect(Client.CORE)) {
      Session session = connection.createSession();
      MessageProducer producer = session.createProducer(session.createQueue("bodies"));
      producer.send(session.createTextMessage(large));
      MapMessage map = session.createMapMessage();
      map.setLong("order", ORDER);
      producer.send(map);
    }
    api.call("POST", "/addresses/bodies/messages", "{`text`: `<b>`, `contentType`: `text/html`}");
    List<String> expected = List.of(large, "{\"order\":" + ORDER + "}", "<b>");
    JsonNode listed = api.get("/queues/bodies/messages").path("messages");
    for (int i = 0; i < expected.size(); i++) {
      HttpResponse<String> answer =
          api.attempt("GET", "/queues/bodies/messages/" + listed.get(i).path("id") + "/body", "");
      assertThat(answer.body().getBytes(UTF_8)).isEqualTo(expected.get(i).getBytes(UTF_8));
      assertThat(answer.headers().firstValue("content-type")).contains("application/octet-stream");
      assertThat(answer.headers().firstValue("content-disposition").orElseThrow())
          .startsWith("attachment;");
    }
    assertThat(api.attempt("GET", "/queues/bodies/messages/1/body", "").statusCode())
        .isEqualTo(404);
  }

  @Test
  void anEditThatIsWrongOrNotPermittedChangesNothing() throws Exception {
    api.fill("guarded", 1);
    api.call("PUT", "/users/looker", "{`password`: `looking`, `roles`: [`viewer`]}");
    ApiClient viewer = new ApiClient(broker, "looker", "looking");
    JsonNode id = viewer.get("/search?queue=guarded").at("/hits/0/message/id");
    String path = "/queues/guarded/messages/" + id + "/resend";
    assertThat(viewer.attempt("POST", path, "{`to`: `DLQ`}").statusCode()).isEqualTo(403);
    for (String wrong :
        List.of(
            "`base64`: `AA==`",
            "`remove`: [`_AMQ_ORIG_QUEUE`]",
            "`properties`: {`n`: null}",
            "`propertyTypes`: {`n`: `int`}",
            "`properties`: {`n`: `1e99`}, `propertyTypes`: {`n`: `float`}",
            "`properties`: {`n`: `yes`}, `propertyTypes`: {`n`: `boolean`}"))
      assertThat(api.attempt("POST", path, "{`to`: `DLQ`, " + wrong + "}").statusCode())
          .as(wrong)
          .isEqualTo(400);
    assertThat(api.texts("guarded", "")).containsExactly("m0");
  }

  private void open(String page) {
    browser
        .driver()
        .executeCdpCommand(
            "Browser.setDownloadBehavior",
            Map.of("behavior", "allow", "downloadPath", folder.toString()));
    browser.logIn(broker);
    browser.refreshOften();

    browser.go(page);
  }

  private void addProperty(String name, String type, String value) {
    browser.press("//button[.='Add a property']");
    browser.driver().switchTo().activeElement().sendKeys(name, Keys.TAB, type, Keys.TAB, value);
  }

  private Path downloaded(String ending) throws Exception {
    Wait.until("the download", () -> !files(ending).isEmpty());
    return files(ending).get(0);
  }

  /** The browser may reserve the name with an empty file. */
  private List<Path> files(String ending) throws Exception {
    try (Stream<Path> all = Files.list(folder)) {
      return all.filter(file -> file.toString().endsWith(ending) && file.toFile().length() > 0)
          .toList();
    }
  }

  private static String field(String label) {
    return "//label[text()='" + label + "']/*";
  }

  private static Object[] properties(Message message, String... names) throws JMSException {
    Object[] values = new Object[names.length];
    for (int i = 0; i < names.length; i++) values[i] = message.getObjectProperty(names[i]);
    return values;
  }
}
