package io.letomq.core.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.management.JobSpec;
import io.letomq.core.management.JobView;
import io.letomq.core.management.JobView.JobState;
import io.letomq.core.management.Operator;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.Permission;
import io.letomq.core.security.User;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.ConsumerSpec;
import io.letomq.core.session.Transaction;
import io.letomq.core.session.XaSession;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.SecuritySettings;
import io.letomq.core.store.BranchId;
import io.letomq.testkit.engine.TestClient;
import io.letomq.testkit.engine.TestConsumer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Rights follow a user who is already connected, and no message is the worse for it. */
class RevocationTest extends EngineFixture {
  private static final Set<String> ADMIN = Set.of(User.ADMIN_ROLE);

  private @Nullable Set<String> annsRoles = ADMIN;
  private final TestClient ann = connectAnn();

  @BeforeEach
  void oneFailureMakesADeadLetter() {
    addressSettings("#", set(AddressSettings.MAX_DELIVERY_ATTEMPTS, 1));
    client.send(JOBS, "a", "b", "c");
  }

  @Test
  void aRemovedUserIsDisconnectedAndAllThatItHeldReturnsInOrder() {
    List<TestConsumer.Received> held = ann.consume(JOBS).take(3);
    Transaction transaction = ann.session().begin();
    transaction.acknowledge(held.get(0).delivery());
    broker.await(transaction.send(job("uncommitted")));

    annBecomes(null);

    assertNotPermitted(ann.goodbye());
    assertThat(client.goodbye()).isNull();
    assertThat(client.drain(JOBS)).containsExactly("a", "b", "c");
  }

  @Test
  void aDemotedUserLosesOnlyWhatTheNewRoleLacks() {
    allowOnJobs(
        Map.of(
            Permission.SEND,
            ADMIN,
            Permission.CONSUME,
            ADMIN,
            Permission.BROWSE,
            Set.of("admin", "auditor")));
    TestConsumer consumer = ann.consume(JOBS);
    consumer.take(2);
    TestConsumer browser = browse();

    annBecomes(Set.of("auditor"));

    assertNotPermitted(consumer.ending());
    assertThat(browser.ending()).isNull();
    assertThat(ann.goodbye()).isNull();
    assertRefused(Reason.NOT_PERMITTED, () -> ann.send(JOBS, "refused"));
    annBecomes(ADMIN);
    ann.send(JOBS, "d");
    assertThat(client.drain(JOBS)).containsExactly("a", "b", "c", "d");
  }

  @Test
  void aChangedSecuritySettingEndsABrowserAndATransactionAtOnce() {
    TestConsumer browser = browse();
    TestConsumer consumer = ann.consume(JOBS);
    Transaction transaction = ann.session().begin();
    transaction.acknowledge(consumer.take(1).get(0).delivery());
    broker.await(transaction.send(job("uncommitted")));

    allowOnJobs(Map.of(Permission.CONSUME, ADMIN));

    assertNotPermitted(browser.ending());
    assertThat(consumer.ending()).isNull();
    assertRefused(Reason.NOT_PERMITTED, () -> broker.await(transaction.commit()));
    assertThat(client.drain(JOBS)).containsExactly("a", "b", "c");
  }

  @Test
  void anEndedBranchRollsBackAndAPreparedOneIsKept() {
    XaSession xa = ann.session().xa();
    BranchId prepared = branchWith(xa, "prepared");
    broker.await(xa.prepare(prepared));
    BranchId ended = branchWith(xa, "ended");

    annBecomes(null);

    assertRefused(Reason.XA, () -> broker.await(client.session().xa().commit(ended, true)));
    broker.await(client.session().xa().commit(prepared, false));
    assertThat(client.drain(JOBS)).containsExactly("a", "b", "c", "prepared");
  }

  @Test
  void aJobStopsWithItsOperatorsRights() {
    fill(100, EngineFixture::job);
    Operator operator = new Operator(new User("ann", ADMIN), "test", broker.logIn("ann"));
    JobSpec slowPurge = new JobSpec(JobSpec.Action.DELETE, "jobs", "", Set.of(), "", 0, 1);
    long id = broker.await(broker.engine().management(operator).start(slowPurge)).id();

    annBecomes(Set.of());

    JobView job = broker.await(broker.engine().management().awaitJob(id, -1));
    assertThat(job.state()).isEqualTo(JobState.STOPPED);
    assertThat(client.depth("jobs")).isGreaterThanOrEqualTo(100);
  }

  @Test
  void anonymousClientsEndWithAllowAnonymous() {
    configure(config.withSecurity(set(SecuritySettings.ALLOW_ANONYMOUS, true)));
    TestClient listener = broker.connect();
    broker.await(broker.engine().connect(new Credentials.Anonymous(), listener));
    broker.advance(2_000);
    assertThat(listener.goodbye()).isNull();
    configure(config.withSecurity(set(SecuritySettings.ALLOW_ANONYMOUS, false)));
    assertNotPermitted(listener.goodbye());
  }

  @Test
  void aDirectoryThatFailsDisconnectsNobodyAndIsAskedAgain() {
    broker.setUsers(
        name -> {
          throw new IllegalStateException("the directory is down");
        });
    broker.advance(5_000);
    ann.send(JOBS, "d");
    assertRefused(Reason.LOGIN_UNAVAILABLE, () -> broker.connect("bob"));
    broker.setUsers(name -> Optional.empty());
    broker.advance(1_000);
    assertNotPermitted(ann.goodbye());
  }

  private TestClient connectAnn() {
    broker.setUsers(
        name ->
            Optional.ofNullable(name.equals("ann") ? annsRoles : ADMIN)
                .map(roles -> new User(name, roles)));
    return broker.connect("ann");
  }

  private void annBecomes(@Nullable Set<String> roles) {
    annsRoles = roles;
    broker.advance(1_000);
  }

  private void allowOnJobs(Map<Permission, Set<String>> roles) {
    configure(config.withSecuritySettings(List.of(new BrokerConfig.SecurityRule("jobs", roles))));
  }

  private TestConsumer browse() {
    return ann.consume(new ConsumerSpec(new ConsumerSpec.FromQueue("jobs"), null, false, true, 0));
  }

  private BranchId branchWith(XaSession xa, String text) {
    BranchId id = BranchId.of(1, text.getBytes(UTF_8), new byte[1]);
    xa.start(id);
    xa.send(job(text));
    broker.await(xa.end(id, false));
    return id;
  }

  private static void assertNotPermitted(@Nullable BrokerException ending) {
    assertThat(requireNonNull(ending, "it has not ended").reason()).isEqualTo(Reason.NOT_PERMITTED);
  }
}
