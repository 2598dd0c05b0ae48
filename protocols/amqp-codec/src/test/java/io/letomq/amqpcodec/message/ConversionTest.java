package io.letomq.amqpcodec.message;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.message.Payload;
import io.netty.buffer.ByteBufUtil;
import java.util.Map;
import org.apache.qpid.proton.Proton;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConversionTest {
  @ParameterizedTest
  @CsvSource({"9223372036854775807, 253402300799000", "1800000000000, 1800000000000", "-5, 0"})
  void datesStayWithinTheCalendarsOfClients(long epochMs, long expectedMs) {
    Header header = Header.of(Destination.of("jobs", null), true).withExpiresAtMs(epochMs);
    var envelope =
        new Envelope(null, null, null, null, null, epochMs, Map.of(), Map.of(), Payload.NONE);
    Message message = NeutralFormat.message(header, envelope, new Body.Bytes(new byte[0]));
    byte[] bytes = ByteBufUtil.getBytes(OutgoingBytes.of(message, null, 0, 0).head());

    var decoded = Proton.message();
    decoded.decode(bytes, 0, bytes.length);

    assertThat(decoded.getCreationTime()).isEqualTo(expectedMs);
    assertThat(decoded.getExpiryTime()).isEqualTo(expectedMs);
  }
}
