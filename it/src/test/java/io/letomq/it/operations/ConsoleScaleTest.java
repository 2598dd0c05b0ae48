package io.letomq.it.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Browser;
import io.letomq.it.harness.LongTest;
import io.letomq.it.harness.Store;
import io.letomq.it.harness.Wait;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The console with 10,000 connections, each of which consumes from a queue of its own. It asserts
 * that no page fetches much, and prints the times that docs/console.md gives.
 */
@LongTest
class ConsoleScaleTest {
  private static final int CLIENTS = 10_000;
  private static final int ROUNDS = 9;
  private static final long MAX_ANSWER_BYTES = 64 << 10;

  /** Gives the milliseconds from an action until the frame after a text has appeared. */
  private static final String TIMED =
      """
      const search = (text) => {
        const box = document.querySelector('[type=search]');
        box.value = text;
        box.dispatchEvent(new Event('input'));
      };
      const press = (text) => [...document.querySelectorAll('button')].find((each) => each.textContent === text).click();
      const [expected] = arguments;
      const began = performance.now();
      %s;
      return new Promise(function poll(done) {
        const shown = document.querySelector('main:not([aria-busy])')?.textContent.includes(expected);
        requestAnimationFrame(() => (shown ? done(Math.round(performance.now() - began)) : poll(done)));
      });
      """;

  private record Step(String name, String action, String shows) {}

  private static final List<Step> STEPS =
      List.of(
          new Step("open Queues", "location.hash = '#/queues'", "1–50 of 10,002"),
          new Step("next page", "press('Next page')", "51–100 of"),
          new Step("sort", "press('Name')", "queue.9999"),
          new Step("search queues", "search('queue.5000')", "queue.5000"),
          new Step("open a queue", "location.hash = '#/queues/queue.5000'", "client.5000"),
          new Step("open Connections", "location.hash = '#/connections'", "1–50 of 10,000"),
          new Step("search consumers", "search('queue.7000')", "queue.7000"),
          new Step("open Addresses", "location.hash = '#/addresses'", "1–50 of 10,0"),
          new Step("open Store", "location.hash = '#/store'", "Commit latency"),
          new Step("open Overview", "location.hash = '#/'", "Waiting longest"));

  @RegisterExtension final Browser browser = new Browser();

  @Test
  void noPageFetchesAWholeList() throws Exception {
    List<Socket> clients = new ArrayList<>();
    try (BrokerProcess broker = BrokerProcess.on(Store.JOURNAL).start()) {
      for (int n = 0; n < CLIENTS; n++) clients.add(subscribe(broker, n));
      ApiClient api = new ApiClient(broker);
      Wait.until("every consumer", () -> api.get("/overview").path("consumers").asInt() == CLIENTS);
      browser.logIn(broker);
      browser.script("performance.setResourceTimingBufferSize(100000)");

      long[][] ms = new long[STEPS.size()][ROUNDS];
      for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < STEPS.size(); i++)
          ms[i][round] =
              (Long) browser.script(TIMED.formatted(STEPS.get(i).action), STEPS.get(i).shows);
      }
      for (int i = 0; i < STEPS.size(); i++) {
        Arrays.sort(ms[i]);
        System.out.printf(
            "%s: median %d ms, at most %d ms%n",
            STEPS.get(i).name, ms[i][ROUNDS / 2], ms[i][ROUNDS - 1]);
      }
      assertThat(
              (Long)
                  browser.script(
                      "return Math.max(...performance.getEntriesByType('resource').filter((each) => each.name.includes('/api/')).map((each) => each.decodedBodySize))"))
          .isLessThan(MAX_ANSWER_BYTES);
    } finally {
      for (Socket client : clients) client.close();
    }
  }

  private static Socket subscribe(BrokerProcess broker, int n) throws IOException {
    Socket socket = new Socket("127.0.0.1", broker.port());
    String frames =
        "CONNECT\naccept-version:1.2\nhost:leto\nheart-beat:600000,0\nlogin:%s\npasscode:%s\nclient-id:client.%d\n\n\0"
                .formatted(BrokerProcess.USER, BrokerProcess.PASSWORD, n)
            + "SUBSCRIBE\nid:0\nsubscription-type:ANYCAST\ndestination:queue.%d\n\n\0".formatted(n);
    socket.getOutputStream().write(frames.getBytes(UTF_8));
    assertThat(socket.getInputStream().readNBytes(9)).asString().isEqualTo("CONNECTED");
    return socket;
  }
}
