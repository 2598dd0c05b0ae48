package io.letomq.amqpcodec.frame;

import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.amqpcodec.types.Decoder;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.amqpcodec.types.Encodable;
import io.letomq.amqpcodec.types.Encoder;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where a link's messages come from. */
public record SourceTerminus(
    TerminusNode node,
    @Nullable String distributionMode,
    Map<String, ? extends @Nullable Object> filters,
    @Nullable DeliveryState defaultOutcome,
    List<String> outcomes,
    List<String> capabilities)
    implements Encodable {

  static @Nullable SourceTerminus decode(Decoder in) {
    if (in.skipNull()) return null;
    if (in.descriptor() != Descriptor.SOURCE)
      throw new DecodeException("an attach's source is of no known kind");
    Decoder fields = in.list();
    return new SourceTerminus(
        TerminusNode.decode(fields),
        fields.text(),
        fields.symbolMap(),
        DeliveryState.decode(fields),
        fields.symbols(),
        fields.symbols());
  }

  @Override
  public void encode(Encoder out) {
    Encoder fields = node.encode(out.composite(Descriptor.SOURCE)).symbol(distributionMode);
    fields
        .symbolMap(filters)
        .encodable(defaultOutcome)
        .symbols(outcomes)
        .symbols(capabilities)
        .end();
  }
}
