package io.letomq.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Session;
import io.letomq.core.session.Transaction;
import io.letomq.core.store.Change;
import io.letomq.core.store.StoredRecord;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordSpacesTest extends EngineFixture {
  @ParameterizedTest
  @ValueSource(strings = {"users", "store", "outbox", "diverts"})
  void noSessionReachesTheBrokersOwnRecords(String space) {
    Session session = client.session();
    Change.ToRecord theirs = new Change.PutRecord(new StoredRecord(space, "k", new byte[1]));
    Change.ToRecord mine = new Change.PutRecord(new StoredRecord("mine", "k", new byte[1]));
    Transaction transaction = session.begin();
    transaction.write(mine);
    transaction.write(theirs);

    assertRefused(Reason.NOT_PERMITTED, () -> broker.await(transaction.commit()));
    assertRefused(Reason.NOT_PERMITTED, () -> broker.await(session.write(List.of(mine, theirs))));
    assertRefused(
        Reason.NOT_PERMITTED,
        () -> broker.await(session.deleteRecords(space, List.of("k"), key -> true)));
    assertRefused(Reason.NOT_PERMITTED, () -> broker.await(session.readRecords(space, "", 1)));
    assertThat(broker.await(session.readRecords("mine", "", 1))).isEmpty();
  }
}
