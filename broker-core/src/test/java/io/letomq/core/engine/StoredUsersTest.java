package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.management.Management;
import io.letomq.core.management.StoredUser;
import io.letomq.core.session.BrokerException.Reason;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A change of roles undoes nothing that another operator does at the same moment. */
class StoredUsersTest extends EngineFixture {
  @BeforeEach
  void addUser() {
    broker.await(management().storedUsers());
    broker.await(management().putUser(new StoredUser("ann", "old", List.of("guest"))));
  }

  @Test
  void aNewPasswordStays() {
    var password = management().putUser(new StoredUser("ann", "new", List.of("guest")));
    broker.await(management().setRoles("ann", List.of("admin")));
    broker.await(password);
    crash();
    assertThat(broker.await(management().storedUsers()))
        .containsExactly(new StoredUser("ann", "new", List.of("admin")));
  }

  @Test
  void aRemovedUserStaysRemoved() {
    var removal = management().removeUser("ann");
    var roles = management().setRoles("ann", List.of("admin"));
    assertRefused(Reason.INVALID_ARGUMENT, () -> broker.await(roles));
    broker.await(removal);
    assertThat(broker.await(management().storedUsers())).isEmpty();
  }

  private Management management() {
    return broker.engine().management();
  }
}
