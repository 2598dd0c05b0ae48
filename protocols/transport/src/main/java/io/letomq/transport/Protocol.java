package io.letomq.transport;

import io.letomq.core.session.Broker;
import io.letomq.core.settings.Setting;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.ServiceLoader;

/** A wire protocol, found with {@link ServiceLoader}. Loading one must be cheap. */
public interface Protocol {
  /** Whether a connection's first bytes are this protocol's. */
  enum Match {
    YES,
    NO,
    NEED_MORE;

    /** Whether the bytes start with this text, which has a character for each byte. */
    public static Match ofPrefix(String prefix, ByteBuf bytes) {
      for (int i = 0; i < prefix.length(); i++) {
        if (i == bytes.readableBytes()) return NEED_MORE;
        if (bytes.getByte(bytes.readerIndex() + i) != prefix.charAt(i)) return NO;
      }
      return YES;
    }
  }

  /** The protocol while a broker is live. It holds what its connections share. */
  interface Service extends AutoCloseable {
    /**
     * Adds this protocol's handlers to the end of the endpoint's pipeline. They read and write
     * plain {@code ByteBuf}s, from the very first byte, whether TLS or WebSocket lies below or not.
     */
    void accept(Endpoint endpoint);

    @Override
    default void close() {}
  }

  /** Its name in an acceptor's {@code protocols}. */
  String name();

  /** The keys that it reads from an acceptor. */
  default List<Setting<?>> settings() {
    return List.of();
  }

  /** The values of Sec-WebSocket-Protocol that it answers to. */
  default List<String> webSocketSubprotocols() {
    return List.of();
  }

  /** Whether its frames are text, to be sent as text messages over WebSocket where they can be. */
  default boolean isTextual() {
    return false;
  }

  /** Looks at the bytes without moving the reader index. */
  Match detect(ByteBuf firstBytes);

  /**
   * Called at each activation, before any acceptor opens, on a thread that may wait for the broker.
   */
  Service start(Broker broker);
}
