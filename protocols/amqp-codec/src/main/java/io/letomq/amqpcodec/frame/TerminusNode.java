package io.letomq.amqpcodec.frame;

import io.letomq.amqpcodec.types.Decoder;
import io.letomq.amqpcodec.types.Encoder;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The fields with which both a source and a target name the node at their end of a link.
 *
 * @param durability 0 for nothing, 1 for the configuration, 2 for unsettled state too
 */
public record TerminusNode(
    @Nullable String address,
    long durability,
    @Nullable String expiryPolicy,
    long timeoutSeconds,
    boolean dynamic,
    Map<String, ? extends @Nullable Object> dynamicProperties) {

  public static TerminusNode at(@Nullable String address) {
    return new TerminusNode(address, 0, null, 0, false, Map.of());
  }

  static TerminusNode decode(Decoder fields) {
    return new TerminusNode(
        fields.text(),
        fields.uint(0),
        fields.text(),
        fields.uint(0),
        fields.bool(false),
        fields.symbolMap());
  }

  Encoder encode(Encoder fields) {
    fields.value(address).uint(durability).symbol(expiryPolicy).uint(timeoutSeconds);
    return fields.flag(dynamic).symbolMap(dynamicProperties);
  }
}
