package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.message.Message;
import io.letomq.core.security.Permission;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.XaSession;
import io.letomq.core.settings.BrokerConfig.SecurityRule;
import io.letomq.core.store.BranchId;
import io.letomq.core.store.Change;
import io.letomq.core.store.PreparedBranch;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import javax.transaction.xa.XAException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who may finish an XA branch. */
class BranchOwnersTest extends EngineFixture {
  private static final BranchId XID = BranchId.of(1, new byte[] {1}, new byte[] {2});

  @BeforeEach
  void endABranchOfTheShop() {
    Map<Permission, Set<String>> everything =
        Arrays.stream(Permission.values())
            .collect(Collectors.toMap(each -> each, each -> Set.of("shop", "other")));
    configure(
        config.withSecuritySettings(
            List.of(
                new SecurityRule("#", everything),
                new SecurityRule(
                    Broker.MANAGEMENT_ADDRESS, Map.of(Permission.MANAGE, Set.of("operator"))))));
    XaSession shop = xa("shop");
    shop.start(XID);
    shop.send(job("order"));
    broker.await(shop.end(XID, false));
  }

  @ParameterizedTest
  @ValueSource(strings = {"shop", "operator"})
  void onlyItsUserOrAnOperatorFinishesIt(String recoverer) {
    var spacesBefore = broker.store().recover().recordSpaces();
    assertNotItsOwn(xa("other").prepare(XID));
    assertNotItsOwn(xa("other").commit(XID, true));
    assertNotItsOwn(xa("other").rollback(XID));
    xa("other").interrupted(XID);
    broker.await(xa("shop").prepare(XID));
    crash();
    assertThat(broker.store().recover().recordSpaces()).isEqualTo(spacesBefore);

    assertNotItsOwn(xa("other").commit(XID, false));
    assertNotItsOwn(xa("other").rollback(XID));
    broker.await(xa(recoverer).commit(XID, false));
    assertThat(broker.connect("shop").drain(JOBS)).containsExactly("order");
  }

  @Test
  void anOperatorsDecisionIsKeptForItsUser() {
    broker.await(xa("shop").prepare(XID));
    broker.await(broker.engine().management().resolve(XID.toString(), true));
    crash();
    assertNotItsOwn(xa("other").forget(XID));
    broker.await(xa("shop").forget(XID));
    assertThat(broker.await(xa("shop").recover())).isEmpty();
  }

  @Test
  void oneThatWasStoredWithoutItsUserIsAnyonesToFinish() {
    broker.await(xa("shop").prepare(XID));
    List<Message> sends = broker.store().recover().prepared().get(0).sends();
    broker.await(broker.store().commit(List.of(new Change.Resolve(XID))));
    broker.await(
        broker
            .store()
            .commit(List.of(new Change.Prepare(new PreparedBranch(XID, 1, sends, List.of())))));
    crash();
    broker.await(xa("other").commit(XID, false));
    assertThat(broker.connect("shop").drain(JOBS)).containsExactly("order");
  }

  private XaSession xa(String user) {
    return broker.connect(user).session().xa();
  }

  private void assertNotItsOwn(CompletableFuture<Void> step) {
    assertThatThrownBy(() -> broker.await(step))
        .hasMessageContaining("another user's")
        .isInstanceOfSatisfying(
            BrokerException.class,
            refusal -> assertThat(refusal.xaCode()).isEqualTo(XAException.XAER_RMFAIL));
  }
}
