package io.letomq.testkit.sql;

import static io.letomq.testkit.sql.TestNode.ENDLESS_LEASE;
import static io.letomq.testkit.sql.TestNode.get;
import static io.letomq.testkit.sql.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.settings.Settings;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How nodes share a store, and that only one of them is live. */
public abstract class LeaseContract extends SqlContract {
  @TempDir Path instance;
  private Settings store;

  @BeforeEach
  void makeStore() throws Exception {
    store = newStore(instance);
  }

  @Test
  void aStandbyIsListedAndTakesAReleasedStore() throws Exception {
    try (TestNode first = sharing("first", ENDLESS_LEASE).live();
        TestNode second = sharing("second", ENDLESS_LEASE)) {
      assertThat(get(second.standingBy)).isEqualTo("first");
      until(() -> first.standbys.equals(List.of("second:61616")));
      assertThat(rows("select name, role, epoch from nodes order by 1"))
          .containsExactly("first|live|1", "second|standby|1");
      get(first.send(1));
      assertThat(second.opened).isNotDone();

      first.close();

      assertThat(second.positions()).containsExactly(1L);
      assertThat(rows("select name, role, epoch from nodes")).containsExactly("second|live|2");
    }
  }

  @Test
  void aStandbyThatIsStoppedLeavesTheList() throws Exception {
    try (TestNode first = sharing("first", ENDLESS_LEASE).live()) {
      try (TestNode second = sharing("second", ENDLESS_LEASE)) {
        until(() -> !first.standbys.isEmpty());
      }
      until(() -> first.standbys.isEmpty());
    }
  }

  @Test
  void aPreferredNodeAsksForTheStoreAndGetsItBeforeOthers() throws Exception {
    try (TestNode first = sharing("first", ENDLESS_LEASE).live();
        TestNode other = sharing("other", ENDLESS_LEASE)) {
      until(() -> !first.standbys.isEmpty());
      assertThat(first.handOver).isNotDone();
      try (TestNode preferred =
          node(
              "preferred",
              Map.of("policy", "shared-store", "lease", ENDLESS_LEASE, "preferred", "true"))) {
        get(first.handOver);
        first.close();

        preferred.live();
        assertThat(other.opened).isNotDone();
      }
    }
  }

  @Test
  void threeNodesOnAnEmptyDatabaseMigrateItOnceAndOneIsLive() throws Exception {
    try (TestNode a = sharing("a", ENDLESS_LEASE);
        TestNode b = sharing("b", ENDLESS_LEASE);
        TestNode c = sharing("c", ENDLESS_LEASE)) {
      get(CompletableFuture.anyOf(a.opened, b.opened, c.opened));
      until(
          () ->
              rows("select role from nodes order by 1")
                  .equals(List.of("live", "standby", "standby")));

      assertThat(Stream.of(a, b, c).filter(node -> node.opened.isDone())).hasSize(1);
    }
  }

  private TestNode sharing(String name, String lease) {
    return node(name, Map.of("policy", "shared-store", "lease", lease));
  }

  private TestNode node(String name, Map<String, String> ha) {
    return new TestNode(name, store, ha, instance, Map.of());
  }

  private List<String> rows(String sql) throws SQLException {
    return rows(store, instance, sql);
  }
}
