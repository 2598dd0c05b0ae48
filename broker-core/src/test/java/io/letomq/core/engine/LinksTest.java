package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.security.Permission;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Delivery;
import io.letomq.core.session.Inlet;
import io.letomq.core.session.Ticket;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.BrokerSettings;
import io.letomq.core.settings.LimitSettings;
import io.letomq.core.settings.QueueSettings;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import io.letomq.testkit.engine.TestClient;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The two ends of a link between brokers, without the network between them. */
class LinksTest extends EngineFixture {
  private static final ConsumerSpec FOR_LINK =
      ConsumerSpec.of(new ConsumerSpec.ForLink("jobs", "up"));

  @Test
  void aTicketIsTakenOnceEvenAcrossACrashAndOnlyItsOwnLinkKnowsIt() {
    broker.await(inlet("a").send(ticket(4, 1), job("first")));
    crash();
    broker.await(inlet("a").send(ticket(4, 1), job("again")));
    broker.await(inlet("b").send(ticket(4, 1), job("other link")));
    broker.await(inlet("a").send(new Ticket(4, 1, 99, 1), job("restored store")));
    assertThat(client.drain(JOBS)).containsExactly("first", "other link", "restored store");
  }

  @Test
  void anotherUserWithALinksNameNeitherShutsItOutNorMakesItsMessagesDuplicates() {
    letBranchSend();
    Inlet real = branchInlet("up");
    Inlet impostor = inlet("up");
    broker.await(impostor.send(ticket(4, 1), job("forged")));
    broker.await(impostor.send(ticket(4, 2), job("forged")));
    broker.await(real.send(ticket(4, 1), job("first")));
    crash();
    inlet("up");
    real = branchInlet("up");
    broker.await(real.send(ticket(4, 1), job("first again")));
    broker.await(real.send(ticket(4, 2), job("second")));
    assertThat(client.drain(JOBS)).containsExactly("forged", "forged", "first", "second");
  }

  @Test
  void anotherUserWithAPullingLinksNameDoesNotTakeItsMessagesAway() {
    client.send(JOBS, "1");
    var readers = Map.of(Permission.CONSUME, Set.of("admin", "branch"));
    configure(config.withSecuritySettings(List.of(new BrokerConfig.SecurityRule("#", readers))));
    assertThat(broker.connect("branch").consume(FOR_LINK).take(1)).hasSize(1);
    assertThat(client.consume(FOR_LINK).take(1)).isEmpty();
  }

  @Test
  void neitherUrgentMessagesNorOtherLinksPushOutATicketInDoubt() {
    Inlet inlet = inlet("a");
    Inlet other = inlet("b");
    inlet.send(ticket(4, 0), job("in doubt"));
    for (int i = 1; i <= DEEP; i++) {
      inlet.send(ticket(9, i), job(i));
      other.send(ticket(4, i), job(i));
    }
    broker.await(inlet.send(ticket(4, 0), job("again")));
    assertThat(client.depth("jobs")).isEqualTo(1 + 2 * DEEP);
  }

  @Test
  void aUserWithTooManyLinksForgetsOnlyItsOwnQuietestEvenAcrossACrash() {
    letBranchSend();
    configure(config.withLimits(set(LimitSettings.REMEMBERED_LINKS, 2)));
    broker.await(branchInlet("real").send(ticket(4, 1), job("real")));
    for (String link : List.of("a", "b")) broker.await(inlet(link).send(ticket(4, 1), job(link)));
    crash();
    broker.await(inlet("c").send(ticket(4, 1), job("c")));
    broker.await(branchInlet("real").send(ticket(4, 1), job("real again")));
    for (String link : List.of("c", "b", "a"))
      broker.await(inlet(link).send(ticket(4, 1), job(link + " again")));
    assertThat(client.drain(JOBS)).containsExactly("real", "a", "b", "c", "a again");
  }

  @Test
  void aUserWithTooManyTicketsLosesThoseOfItsOwnQuietestLinkWhichStaysOpen() {
    letBranchSend();
    configure(config.withLimits(set(LimitSettings.REMEMBERED_TICKETS, 2)));
    Inlet real = branchInlet("real");
    Inlet quiet = inlet("quiet");
    Inlet busy = inlet("busy");
    real.send(ticket(4, 1), job("real"));
    quiet.send(ticket(4, 1), job("quiet"));
    for (int i = 0; i < 3; i++) busy.send(ticket(4, i), job(i));
    real.send(ticket(4, 1), job("real again"));
    busy.send(ticket(4, 0), job("busy again"));
    broker.await(quiet.send(ticket(4, 1), job("quiet again")));
    crash();
    broker.await(inlet("quiet").send(ticket(4, 1), job("quiet once more")));
    assertThat(client.drain(JOBS)).containsExactly("real", "quiet", "0", "1", "2", "quiet again");
  }

  @Test
  void aRecordThatNamesNoUserIsRead() {
    broker.await(inlet("a").send(ticket(4, 1), job("first")));
    StoredRecord record = broker.await(broker.store().readRecords("link-tickets", "", 1)).get(0);
    String key = record.key().substring(0, record.key().lastIndexOf('/'));
    broker.await(
        broker
            .store()
            .commit(
                List.of(
                    new Change.DeleteRecord(record.space(), record.key()),
                    new Change.PutRecord(new StoredRecord(record.space(), key, record.value())))));
    crash();
    broker.await(inlet("a").send(ticket(4, 1), job("again")));
    assertThat(client.drain(JOBS)).containsExactly("first");
  }

  @Test
  void ticketsThatCannotComeAgainLeaveTheStore() {
    Inlet inlet = inlet("a");
    for (int i = 0; i < 1000; i++) broker.await(inlet.send(ticket(4, i), job(i)));
    assertThat(broker.await(broker.store().readRecords("link-tickets", "", 1000)))
        .hasSizeBetween(1, 300);
  }

  @Test
  void theTicketOfAMessageThatACrashLosesIsLostToo() {
    Message fleeting = TestClient.text(Header.of(JOBS, false), "fleeting", Map.of());
    broker.await(inlet("a").send(ticket(4, 1), fleeting));
    crash();
    broker.await(inlet("a").send(ticket(4, 1), fleeting));
    assertThat(client.drain(JOBS)).containsExactly("fleeting");
  }

  @Test
  void nonDurableMessagesThatComeAgainAfterACrashPushOutNoDurableTicket() {
    for (int connection = 0; connection < 2; connection++) {
      Inlet inlet = inlet("a");
      for (int i = 0; i < 2000; i++) {
        Message message = TestClient.text(Header.of(JOBS, i >= 1000), "mixed", Map.of());
        inlet.send(new Ticket(4, i, 0, i + 1), message);
      }
      broker.await(client.session().sync());
      crash();
    }
    assertThat(client.depth("jobs")).isEqualTo(1000);
  }

  @Test
  void aMessageThatAnotherConsumerGaveBackPushesOutNoTicketInDoubt() {
    Inlet first = inlet("a");
    for (int i = 0; i < 300; i++) first.send(ticket(4, -1 - i), job("confirmed"));
    for (int i = 1; i <= 1000; i++) first.send(new Ticket(4, i, 0, i), job(i));
    Inlet second = inlet("a");
    for (int i = 0; i <= 1000; i++) second.send(new Ticket(4, i, 0, i + 1), job(i));
    assertThat(client.depth("jobs")).isEqualTo(300 + 1001);
  }

  @Test
  void nothingOvertakesARefusedMessage() {
    addressSettings(
        "jobs",
        set(AddressSettings.MAX_SIZE_MESSAGES, 1)
            .with(AddressSettings.ADDRESS_FULL_POLICY, "FAIL"));
    Inlet inlet = inlet("a");
    broker.await(inlet.send(ticket(4, 1), job(1)));
    assertRefused(Reason.ADDRESS_FULL, () -> broker.await(inlet.send(ticket(4, 2), job(2))));
    assertThat(client.drain(JOBS)).containsExactly("1");
    assertRefused(Reason.CLOSED, () -> broker.await(inlet.send(ticket(4, 3), job(3))));
    broker.await(inlet("a").send(ticket(4, 2), job(2)));
    assertThat(client.drain(JOBS)).containsExactly("2");
  }

  @Test
  void aNewAddressBecomesAQueueEvenWhereTopicsAreTheDefault() {
    addressSettings("#", set(AddressSettings.DEFAULT_ADDRESS_ROUTING_TYPE, "MULTICAST"));
    Destination untyped = Destination.of("jobs", null);
    Inlet inlet = broker.await(client.session().openInlet("a", untyped));
    broker.await(inlet.send(ticket(4, 1), TestClient.text(untyped, "kept")));
    assertThat(client.drain(JOBS)).containsExactly("kept");
  }

  @Test
  void aBrokenLinkCountsNoAttemptAndANewOneTakesOverAtOnce() {
    client.send(JOBS, "1", "2");
    Ticket first = client.consume(FOR_LINK).take(1).get(0).delivery().ticket();
    for (int cut = 0; cut < 20; cut++) {
      TestClient link = broker.connect();
      Delivery again = link.consume(FOR_LINK).take(1).get(0).delivery();
      assertThat(again.ticket()).isEqualTo(first);
      assertThat(again.priorAttempts()).isZero();
      if (cut % 2 == 0) broker.await(link.connection().close(false));
    }
  }

  @Test
  void aCrashCountsNoAttemptEvenWhereCountsAreStoredBeforeDelivery() {
    configure(
        config.withSettings(set(BrokerSettings.PERSIST_DELIVERY_COUNT_BEFORE_DELIVERY, true)));
    client.send(JOBS, "1");
    client.consume(FOR_LINK).take(1);
    broker.advance(100);
    crash();
    assertThat(client.consume(FOR_LINK).take(1).get(0).delivery().priorAttempts()).isZero();
  }

  @Test
  void aNonDestructiveQueueCannotBeLinked() {
    jobsWith(set(QueueSettings.NON_DESTRUCTIVE, true));
    assertRefused(Reason.INVALID_ARGUMENT, () -> client.consume(FOR_LINK));
  }

  private Inlet inlet(String link) {
    return broker.await(client.session().openInlet(link, JOBS));
  }

  private void letBranchSend() {
    broker.await(client.session().openTarget(JOBS));
    var senders = Map.of(Permission.SEND, Set.of("admin", "branch"));
    configure(config.withSecuritySettings(List.of(new BrokerConfig.SecurityRule("#", senders))));
  }

  private Inlet branchInlet(String link) {
    return broker.await(broker.connect("branch").session().openInlet(link, JOBS));
  }

  private static Ticket ticket(int lane, long serial) {
    return new Ticket(lane, serial, 0, 1);
  }
}
