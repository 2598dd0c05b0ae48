package io.letomq.core.management;

import io.letomq.core.message.Body;
import io.letomq.core.message.Message;
import io.letomq.core.session.BrokerException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;

/** Gives meaning to management messages, and names the attributes that they and Jolokia read. */
public interface ManagementProtocol {
  /** What goes to the request's reply-to address. */
  record Reply(Map<String, Object> properties, Body body) {}

  /**
   * Called on the broker's loop. A request that fails is answered too, with a reply that says so.
   */
  CompletableFuture<Reply> answer(Message request, Management management);

  /** The attributes of a resource, such as {@code queue.orders}, spelled as in JMX. */
  List<String> attributes(String resource, Management management);

  /** Completes with a value that JSON can hold, or an empty {@link Optional} for none. */
  CompletableFuture<?> read(String resource, String attribute, Management management);

  /** Looks it up with {@link ServiceLoader}, so keep the result. */
  static ManagementProtocol installed() {
    return ServiceLoader.load(ManagementProtocol.class)
        .findFirst()
        .orElseThrow(
            () ->
                new BrokerException(
                    BrokerException.Reason.INVALID_ARGUMENT,
                    "This broker answers no management messages. Put leto-protocol-management on its class path."));
  }
}
