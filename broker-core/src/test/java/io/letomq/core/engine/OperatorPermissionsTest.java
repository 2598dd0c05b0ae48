package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.management.Management;
import io.letomq.core.management.Operator;
import io.letomq.core.security.Permission;
import io.letomq.core.security.User;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.testkit.engine.TestClient;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What each permission lets an operator change. */
class OperatorPermissionsTest extends EngineFixture {
  private static final Set<String> ROLES = Set.of("olga");

  private final Management olga =
      broker.engine().management(new Operator(new User("olga", ROLES), "test"));

  @BeforeEach
  void makeJobs() {
    client.send(JOBS, "a");
  }

  @Test
  void editWithViewChangesThingsButSendsNoManagementMessage() {
    grant(Broker.MANAGEMENT_ADDRESS, Permission.VIEW, Permission.EDIT);
    assertThat(broker.await(olga.mayChange())).isTrue();
    assertThat(broker.await(olga.setPaused("jobs", true)).paused()).isTrue();
    assertRefused(
        Reason.NOT_PERMITTED,
        () -> broker.connect("olga").send(TestClient.queue(Broker.MANAGEMENT_ADDRESS), "[]"));
  }

  @Test
  void neitherViewNorEditChangesAnythingAlone() {
    grant(Broker.MANAGEMENT_ADDRESS, Permission.VIEW);
    assertThat(broker.await(olga.mayChange())).isFalse();
    assertMayNotDeleteJobs();
    grant(Broker.MANAGEMENT_ADDRESS, Permission.EDIT);
    assertMayNotDeleteJobs();
  }

  @Test
  void editUnderAWildcardGivesNothing() {
    for (String match : List.of("#", "activemq.management.#")) {
      grant(match, Permission.VIEW, Permission.EDIT);
      assertThat(broker.await(olga.mayChange())).isFalse();
      assertMayNotDeleteJobs();
    }
  }

  @Test
  void deleteAddressDeletesOnlyWhatItMatchesAndNoQueueOfOthers() {
    for (String name : List.of("empty", "other"))
      broker.await(broker.engine().management().createAddress(name, Set.of()));
    grant("empty", Permission.DELETE_ADDRESS);
    assertRefused(Reason.NOT_PERMITTED, () -> broker.await(olga.deleteAddress("other", false)));
    broker.await(olga.deleteAddress("empty", false));
    assertThat(broker.await(client.session().queryAddress("empty")).exists()).isFalse();

    grant("#", Permission.DELETE_ADDRESS);
    assertMayNotDeleteJobs();
    assertRefused(Reason.QUEUE_IN_USE, () -> broker.await(olga.deleteAddress("jobs", false)));
    grant("#", Permission.DELETE_ADDRESS, Permission.DELETE_DURABLE_QUEUE);
    broker.await(olga.deleteAddress("jobs", true));
    assertThat(client.depth("jobs")).isEqualTo(-1);
  }

  @Test
  void anOperatorNeedsNoDeleteAddress() {
    grant("#", Permission.MANAGE);
    broker.await(olga.deleteAddress("jobs", true));
    assertThat(broker.await(client.session().queryAddress("jobs")).exists()).isFalse();
  }

  private void grant(String match, Permission... permissions) {
    var roles = Arrays.stream(permissions).collect(Collectors.toMap(each -> each, each -> ROLES));
    configure(config.withSecuritySettings(List.of(new BrokerConfig.SecurityRule(match, roles))));
  }

  private void assertMayNotDeleteJobs() {
    assertRefused(Reason.NOT_PERMITTED, () -> broker.await(olga.deleteAddress("jobs", true)));
    assertThat(client.depth("jobs")).isOne();
  }
}
