package io.letomq.coreprotocol.internal.message;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.coreprotocol.internal.wire.Version;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LegacyHeadersTest {
  @Test
  void aSendersPropertyCannotPassForTheBrokersWithAHornetQClient() {
    Map<String, Object> properties =
        Map.of("_HQ_COMPRESSED", true, "_AMQ_GROUP_ID", "g", "_HQ_GROUP_ID", "other", "size", 1);
    Headers stored = new Headers(null, (byte) 0, true, 0, 0, 4, properties);

    assertThat(LegacyHeaders.toClient(stored, new Version(124)).properties())
        .isEqualTo(Map.of("_HQ_GROUP_ID", "g", "size", 1));
  }
}
