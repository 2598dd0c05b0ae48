package io.letomq.mqtt.internal.message;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.Body;
import io.letomq.core.message.Message;
import io.letomq.core.message.MessageEdit;
import io.letomq.core.settings.Wildcards;
import io.letomq.mqtt.internal.codec.Packet;
import io.letomq.mqtt.internal.codec.Properties;
import io.letomq.mqtt.internal.codec.Properties.Pair;
import io.letomq.mqtt.internal.codec.Property;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MqttFormatTest {
  private final Message sent =
      MqttFormat.message(
          new Packet.Publish(
              "a/b",
              1,
              false,
              1,
              Properties.NONE
                  .plus(Property.USER, new Pair("tag", "x"))
                  .plus(Property.USER, new Pair("tag", "y"))
                  .plus(Property.USER, new Pair("wrong", "z")),
              new byte[] {1},
              false),
          0,
          Wildcards.DEFAULT);

  @Test
  void anEditKeepsUserPropertiesThatShareAName() {
    Message edited =
        new MessageEdit(Map.of("more", "m"), Set.of("wrong"), new Body.Bytes(new byte[] {2, 3}))
            .applyTo(sent);
    assertThat(MqttFormat.head(edited).properties().pairs())
        .containsExactly(new Pair("tag", "x"), new Pair("tag", "y"), new Pair("more", "m"));
    assertThat(((Body.Bytes) edited.body()).bytes()).containsExactly(2, 3);
  }

  @Test
  void anEditCanAddATypeThatMqttLacks() {
    Message edited = new MessageEdit(Map.of("n", 7L), Set.of(), null).applyTo(sent);
    assertThat(edited.envelope().properties()).containsEntry("n", 7L).containsEntry("wrong", "z");
    assertThat(((Body.Bytes) edited.body()).bytes()).containsExactly(1);
  }
}
