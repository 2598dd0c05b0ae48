package io.letomq.amqpcodec.frame;

import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.amqpcodec.types.Decoder;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.amqpcodec.types.Encodable;
import io.letomq.amqpcodec.types.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a link's messages go. */
public sealed interface TargetTerminus extends Encodable {
  static @Nullable TargetTerminus decode(Decoder in) {
    if (in.skipNull()) return null;
    Descriptor descriptor = in.descriptor();
    Decoder fields = in.list();
    return switch (descriptor) {
      case TARGET -> new Messages(TerminusNode.decode(fields), fields.symbols());
      case COORDINATOR -> new Coordinator(fields.symbols());
      default -> throw new DecodeException("an attach's target is of no known kind");
    };
  }

  /** A node that takes messages. */
  record Messages(TerminusNode node, List<String> capabilities) implements TargetTerminus {
    @Override
    public void encode(Encoder out) {
      node.encode(out.composite(Descriptor.TARGET)).symbols(capabilities).end();
    }
  }

  /** The transaction coordinator. */
  record Coordinator(List<String> capabilities) implements TargetTerminus {
    @Override
    public void encode(Encoder out) {
      out.composite(Descriptor.COORDINATOR).symbols(capabilities).end();
    }
  }
}
