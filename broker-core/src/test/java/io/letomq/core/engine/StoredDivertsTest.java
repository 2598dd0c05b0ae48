package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.management.DivertView;
import io.letomq.core.management.Management;
import io.letomq.core.message.Destination;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.settings.BrokerConfig.Divert;
import io.letomq.core.settings.BrokerConfig.DivertRouting;
import io.letomq.testkit.engine.TestClient;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StoredDivertsTest extends EngineFixture {
  private static final Destination URGENT = TestClient.queue("urgent");

  @Test
  void oneOutlastsACrashAndAnEditUntilItIsDeleted() {
    create(new Divert("rush", "jobs", "urgent", "rush", true, DivertRouting.ANYCAST));
    crash();
    configure(config.withDiverts(List.of(divert("other", "a", "b"))));
    client.send(job("first", Map.of("rush", true)));
    client.send(job("second"));
    broker.await(management().deleteDivert("rush"));
    crash();
    client.send(job("third", Map.of("rush", true)));
    assertThat(client.drain(URGENT)).containsExactly("first");
    assertThat(client.drain(JOBS)).containsExactly("second", "third");
  }

  @Test
  void oneThatClashesIsRefusedAndOneOfTheFileIsNotDeleted() {
    configure(config.withDiverts(List.of(divert("out", "jobs", "urgent"))));
    for (Divert clashing :
        List.of(divert("out", "a", "b"), divert("back", "urgent", "jobs"), divert("bad", "a", "")))
      assertRefused(Reason.INVALID_ARGUMENT, () -> create(clashing));
    assertRefused(Reason.INVALID_ARGUMENT, () -> broker.await(management().deleteDivert("out")));
    assertThat(broker.await(management().diverts()))
        .extracting(DivertView::name)
        .containsExactly("out");
  }

  @Test
  void oneThatTheFileComesToClashWithIsSuspendedMeanwhile() {
    create(divert("back", "urgent", "jobs"));
    configure(config.withDiverts(List.of(divert("out", "jobs", "urgent"))));
    crash();
    client.send(JOBS, "first");
    assertThat(client.drain(URGENT)).containsExactly("first");
    assertThat(broker.await(management().diverts()).get(1).problem()).contains("form a loop");
    configure(config.withDiverts(List.of()));
    client.send(URGENT, "second");
    assertThat(client.drain(JOBS)).containsExactly("second");
  }

  private Management management() {
    return broker.engine().management();
  }

  private void create(Divert divert) {
    broker.await(management().createDivert(divert));
  }

  private static Divert divert(String name, String from, String to) {
    return new Divert(name, from, to, null, true, DivertRouting.STRIP);
  }
}
