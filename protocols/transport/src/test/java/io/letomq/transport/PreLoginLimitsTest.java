package io.letomq.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.settings.Limits;
import org.junit.jupiter.api.Test;

class PreLoginLimitsTest {
  @Test
  void aCrowdedPortKeepsOrdinaryLoginsAndTakesLargeOnesAgainOnceItHasEmptied() {
    PreLoginLimits preLogin = new PreLoginLimits();
    int crowd = (int) PreLoginLimits.CROWDED_BYTES;
    int ordinary = (int) PreLoginLimits.ORDINARY_BYTES;
    for (int i = 0; i < 2; i++) preLogin.enter(Limits.DEFAULT.connectionsBeforeLogin());
    assertThat(preLogin.received(crowd, crowd)).isTrue();
    assertThat(preLogin.received(ordinary, ordinary)).isTrue();
    assertThat(preLogin.received(1, ordinary + 1)).isFalse();
    preLogin.leave(crowd);
    assertThat(preLogin.received(1, ordinary + 2)).isTrue();
  }
}
