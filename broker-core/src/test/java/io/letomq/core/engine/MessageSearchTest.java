package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.management.JobView;
import io.letomq.core.management.Management;
import io.letomq.core.management.Operator;
import io.letomq.core.management.SearchPage;
import io.letomq.core.management.SearchQuery;
import io.letomq.core.message.Body;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageEdit;
import io.letomq.core.message.Notes;
import io.letomq.core.security.User;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Finding a message wherever it is, and sending it on with an edit. */
class MessageSearchTest extends HistoryFixture {
  private static final long ORDER = 1234567890123461021L;
  private static final SearchQuery ALL = new SearchQuery("", "", "");

  @Test
  void aMessageIsFoundWaitingHeldOrGoneByItsExactValue() {
    client.send(job("gone", Map.of("order", ORDER)));
    client.drain(JOBS);
    client.send(job("held", Map.of("order", ORDER)));
    client.consume(JOBS).take(1);
    fill(DEEP, i -> job(i, Map.of("order", ORDER + 1 + i)));
    client.send(job("deep", Map.of("order", "" + ORDER)));

    for (String text : List.of(" " + ORDER, "order=" + ORDER, "order = '" + ORDER + "'"))
      assertThat(found(new SearchQuery(text, "", ""), 1))
          .containsExactly("WAITING deep", "HELD held", "HISTORY gone");
    assertThat(found(new SearchQuery("other = " + ORDER, "", ""), 50)).isEmpty();
    assertThat(found(new SearchQuery("", "order = " + (ORDER + 8), "jobs"), 50))
        .containsExactly("WAITING 7");
  }

  @Test
  void pagesMissAndRepeatNothingAcrossQueues() {
    client.send(TestClient.queue("a:b"), "1", "2", "3");
    client.drain(TestClient.queue("a:b"));
    client.send(TestClient.queue("a:b"), "4", "5", "6");
    client.send(JOBS, "7");
    assertThat(found(ALL, 2))
        .map(hit -> hit.substring(hit.length() - 1))
        .containsExactly("4", "5", "6", "7", "1", "2", "3");
  }

  @Test
  void aMessageThatLeftAtAKnownTimeIsFoundWithoutReadingItsQueue() {
    client.send(JOBS, "gone");
    client.drain(JOBS);
    SearchPage.Hit gone = broker.await(operator().search(ALL, "", 1)).hits().get(0);
    fill(DEEP, EngineFixture::job);
    SearchQuery query = SearchQuery.byId("jobs", gone.message().id(), gone.left().leftAtMs());
    SearchPage page = broker.await(operator().search(query, "", 1));
    assertThat(page.hits()).map(hit -> hit.message().id()).containsExactly(gone.message().id());
    assertThat(page.examined()).isOne();
  }

  @Test
  void aSlowSearchStopsEarlyAndSaysSo() {
    fill(DEEP, EngineFixture::job);
    var search = operator().search(new SearchQuery("nothing", "", ""), "", 50);
    broker.loop().execute(() -> broker.loop().pass(5000));
    SearchPage page = broker.await(search);
    assertThat(page.examined()).isLessThan(DEEP);
    SearchPage rest =
        broker.await(operator().search(new SearchQuery("nothing", "", ""), page.next(), 50));
    assertThat(page.examined() + rest.examined()).isEqualTo(DEEP);
    assertThat(rest.next()).isNull();
  }

  @Test
  void badRequestsAreRefusedAndTheBrokerGoesOn() {
    client.send(JOBS, "job");
    Management stranger = broker.engine().management(new Operator(new User("x", Set.of()), "test"));
    assertRefused(Reason.NOT_PERMITTED, () -> broker.await(stranger.search(ALL, "", 1)));
    for (String cursor : List.of("x", "q:x:jobs", "h:x:jobs"))
      assertRefused(Reason.INVALID_ARGUMENT, () -> broker.await(operator().search(ALL, cursor, 1)));
    assertRefused(
        Reason.NO_SUCH_QUEUE,
        () -> broker.await(operator().search(SearchQuery.byId("jbos", 1, 0), "", 1)));
    List<CompletableFuture<SearchPage>> five =
        Stream.generate(() -> operator().search(ALL, "", 1)).limit(5).toList();
    assertRefused(Reason.LIMIT_EXCEEDED, () -> broker.await(five.get(4)));
    broker.await(five.get(3));
    assertThat(found(ALL, 1)).containsExactly("WAITING job");
  }

  @Test
  void aDeadLetterIsFoundByItsOriginAndNotByTheCodeOfItsRoutingType() {
    assertThat(editedDeadLetter().header().notes()).containsKey(Notes.ORIG_ROUTING_TYPE);
    assertThat(found(new SearchQuery("jobs", "", "DLQ"), 1)).containsExactly("WAITING broken");
    assertThat(found(new SearchQuery("1", "", "DLQ"), 1)).isEmpty();
  }

  @Test
  void twoResendsOfOneDeadLetterSendItOnce() {
    Message edited = editedDeadLetter();
    var first = operator().resend("DLQ", edited, "");
    var second = operator().resend("DLQ", edited, "");
    assertThat(ended(broker.await(first)).done() + ended(broker.await(second)).done()).isOne();
    crash();

    assertThat(client.drain(DLQ)).isEmpty();
    assertThat(client.consume(JOBS).take(1).get(0).message())
        .satisfies(
            resent -> {
              assertThat(resent.body()).isEqualTo(new Body.Text("mended"));
              assertThat(resent.envelope().properties())
                  .isEqualTo(Map.of("order", ORDER, "size", (short) 2));
              assertThat(resent.header().notes()).isEqualTo(Map.of(Notes.EDITED_BY, "olga"));
            });
    assertThat(client.depth("jobs")).isOne();
    assertThat(story("DLQ")).containsExactly("broken moved by olga");
  }

  @Test
  void aDeadLetterThatCannotGoBackStaysAsItWas() {
    Message edited = editedDeadLetter();
    broker.await(operator().deleteQueue("jobs", true));
    JobView job = ended(broker.await(operator().resend("DLQ", edited, "")));
    assertThat(job.skipped()).isOne();
    assertThat(found(new SearchQuery("", "", "DLQ"), 1)).containsExactly("WAITING broken");

    client.send(TestClient.queue("other"), "makes the queue");
    ended(broker.await(operator().resend("DLQ", edited, "other")));
    assertThat(client.drain(TestClient.queue("other"))).endsWith("mended");
  }

  private Message editedDeadLetter() {
    client.send(job("broken", Map.of("order", ORDER, "size", (short) 7, "wrong", true)));
    TestConsumer consumer = client.consume(JOBS);
    consumer.take(1).get(0).delivery().reject("unreadable");
    consumer.close();
    Message dead = broker.await(operator().browse("DLQ", "", "", 1)).items().get(0).message();
    return new MessageEdit(Map.of("size", (short) 2), Set.of("wrong"), new Body.Text("mended"))
        .applyTo(dead);
  }

  private List<String> found(SearchQuery query, int pageSize) {
    List<String> hits = new ArrayList<>();
    for (String after = ""; after != null; ) {
      SearchPage page = broker.await(operator().search(query, after, pageSize));
      for (SearchPage.Hit hit : page.hits())
        hits.add(hit.place() + " " + ((Body.Text) hit.message().body()).text());
      after = page.next();
    }
    return hits;
  }
}
