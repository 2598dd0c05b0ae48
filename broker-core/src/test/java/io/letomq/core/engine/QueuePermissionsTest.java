package io.letomq.core.engine;

import static io.letomq.testkit.engine.TestClient.queue;
import static io.letomq.testkit.engine.TestClient.topic;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.RoutingType;
import io.letomq.core.security.Permission;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Lifetime;
import io.letomq.core.session.QueueSpec;
import io.letomq.core.settings.BrokerConfig.SecurityRule;
import io.letomq.core.settings.Settings;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * A security setting for address::queue takes the place of its address's, however it is reached.
 */
class QueuePermissionsTest extends EngineFixture {
  private final TestClient clerk = broker.connect("clerk");
  private final TestClient auditor = broker.connect("auditor");

  @BeforeEach
  void keepTwoQueuesForTheAuditor() {
    configure(
        config.withSecuritySettings(
            List.of(
                everything("#", "clerk"),
                everything("events::audit", "auditor"),
                everything("jobs::jobs", "auditor"))));
    create(clerk, "shop");
  }

  @Test
  void onlyItsOwnRolesMakeReadOrDeleteTheQueue() {
    assertRefused(Reason.NOT_PERMITTED, () -> create(clerk, "audit"));
    create(auditor, "audit");
    clerk.send(topic("events"), "a");
    for (ConsumerSpec.Source source :
        List.of(
            new ConsumerSpec.FromQueue("audit"),
            new ConsumerSpec.FromQueue("events::audit"),
            new ConsumerSpec.FromDestination(topic("events::audit")),
            new ConsumerSpec.FromSubscription("events", "audit", true, true),
            new ConsumerSpec.FromSubscription("elsewhere", "audit", true, true),
            new ConsumerSpec.ForLink("audit", "link"))) {
      assertRefused(Reason.NOT_PERMITTED, () -> clerk.consume(ConsumerSpec.of(source)));
      assertRefused(
          Reason.NOT_PERMITTED,
          () -> clerk.consume(new ConsumerSpec(source, null, false, true, 0)));
    }
    assertRefused(Reason.NOT_PERMITTED, () -> broker.await(clerk.session().deleteQueue("audit")));
    assertThat(clerk.depth("audit")).as("hidden").isZero();
    assertThat(auditor.depth("audit")).isOne();
    assertThat(auditor.drain(topic("events::audit"))).containsExactly("a");
    broker.await(auditor.session().deleteQueue("audit"));
  }

  @Test
  void itGivesNothingOnTheRestOfTheAddress() {
    assertRefused(Reason.NOT_PERMITTED, () -> auditor.consume(topic("events::shop")));
    assertRefused(Reason.NOT_PERMITTED, () -> auditor.consume(topic("events")));
    assertRefused(Reason.NOT_PERMITTED, () -> auditor.send(topic("events"), "a"));
    TestConsumer everything = clerk.consume(topic("#"));
    clerk.send(topic("events"), "b");
    assertThat(everything.drain()).contains("b");
  }

  @Test
  void aSendThatNamesTheQueueIsJudgedByIt() {
    create(auditor, "audit");
    assertRefused(Reason.NOT_PERMITTED, () -> clerk.send(topic("events::audit"), "a"));
    auditor.send(topic("events::audit"), "b");
    assertThat(auditor.drain(topic("events::audit"))).containsExactly("b");
  }

  @Test
  void aConsumerThatNamesOnlyTheAddressIsJudgedByTheQueueThatItWouldGet() {
    broker.await(clerk.session().createAddress("jobs", Set.of(RoutingType.ANYCAST), false));
    assertRefused(Reason.NOT_PERMITTED, () -> clerk.consume(queue("jobs")));
    TestConsumer permitted = auditor.consume(queue("jobs"));
    clerk.send(queue("jobs"), "a");
    assertRefused(Reason.NOT_PERMITTED, () -> clerk.consume(queue("jobs")));
    assertThat(permitted.drain()).containsExactly("a");
  }

  private void create(TestClient maker, String name) {
    broker.await(
        maker
            .session()
            .createQueue(
                new QueueSpec(
                    name,
                    "events",
                    RoutingType.MULTICAST,
                    null,
                    Lifetime.DURABLE,
                    false,
                    Settings.NONE)));
  }

  private static SecurityRule everything(String match, String role) {
    return new SecurityRule(
        match,
        Arrays.stream(Permission.values())
            .collect(Collectors.toMap(permission -> permission, permission -> Set.of(role))));
  }
}
