package io.letomq.jdbc.internal.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SearchPaceTest {
  private long nowNanos = -12_345;
  private final SearchPace pace = new SearchPace(20, Duration.ofNanos(10_000), () -> nowNanos);

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void aSearchGetsItsShareOfTheTimeHoweverManyQueriesItMakes(int queries) throws SQLException {
    assertThat(pace.isDue()).isTrue();
    long beganNanos = nowNanos;
    for (int left = queries; left > 0; left--) query(100);
    assertDueAt(beganNanos + 20 * 100L * queries);
  }

  @Test
  void idleTimeIsNotSavedUpAndARestHasALimit() throws SQLException {
    nowNanos += 1_000_000;
    long beganNanos = nowNanos;
    query(5000);
    assertDueAt(beganNanos + 10_000);
  }

  private void query(long nanos) throws SQLException {
    pace.timed((sql, connection) -> nowNanos += nanos).run(null, null);
  }

  private void assertDueAt(long nanos) {
    nowNanos = nanos - 1;
    assertThat(pace.isDue()).isFalse();
    nowNanos = nanos;
    assertThat(pace.isDue()).isTrue();
  }
}
