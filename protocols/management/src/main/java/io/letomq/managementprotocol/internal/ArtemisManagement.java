package io.letomq.managementprotocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.management.Management;
import io.letomq.core.management.ManagementProtocol;
import io.letomq.core.message.Body;
import io.letomq.core.message.Message;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a request's resource, attribute or operation, and writes the result as a JSON array. */
public final class ArtemisManagement implements ManagementProtocol {
  private static final String RESOURCE = "_AMQ_ResourceName";
  private static final String ATTRIBUTE = "_AMQ_Attribute";
  private static final String OPERATION = "_AMQ_OperationName";
  private static final String SUCCEEDED = "_AMQ_OperationSucceeded";
  private static final Pattern GETTER = Pattern.compile("(?:get|is)(\\p{Upper}\\w*)");

  @Override
  public CompletableFuture<Reply> answer(Message request, Management management) {
    return completedFuture(request)
        .thenCompose(
            unused -> perform(request, management).thenApply(result -> reply(true, result)))
        .exceptionally(
            failure -> reply(false, requireNonNullElse(failure.getCause(), failure).getMessage()));
  }

  @Override
  public List<String> attributes(String resource, Management management) {
    return resource(resource, management).attributes();
  }

  @Override
  public CompletableFuture<?> read(String resource, String attribute, Management management) {
    return resource(resource, management).attribute(attribute);
  }

  private static CompletableFuture<?> perform(Message request, Management management) {
    Map<String, Object> properties = request.envelope().properties();
    Resource resource = resource(properties.get(RESOURCE), management);
    if (properties.get(OPERATION) instanceof String operation) {
      Arguments arguments = Arguments.of(operation, request.body());
      Matcher getter = GETTER.matcher(operation);
      return arguments.size() == 0 && getter.matches()
          ? resource.attribute(getter.group(1))
          : resource.invoke(operation, arguments);
    }
    if (properties.get(ATTRIBUTE) instanceof String attribute) return resource.attribute(attribute);
    throw new IllegalArgumentException(
        "Set the property %s or %s.".formatted(ATTRIBUTE, OPERATION));
  }

  private static Resource resource(@Nullable Object property, Management management) {
    String name = String.valueOf(property);
    if (name.equals("broker")) return new BrokerResource(management);
    if (name.startsWith("queue."))
      return new QueueResource(management, name.substring("queue.".length()));
    if (name.startsWith("address."))
      return new AddressResource(management, name.substring("address.".length()));
    throw new IllegalArgumentException(
        "There is no resource '%s'. Set %s to broker, queue.NAME or address.NAME."
            .formatted(name, RESOURCE));
  }

  private static Reply reply(boolean succeeded, @Nullable Object result) {
    Object value = result instanceof Optional<?> optional ? optional.orElse(null) : result;
    String json = Resource.json(Collections.singletonList(value));
    if (json.getBytes(UTF_8).length > Message.MAX_INLINE_BYTES)
      return reply(
          false, "The answer would be larger than 1 MiB. Ask for less, or use the HTTP API.");
    return new Reply(Map.of(SUCCEEDED, succeeded), new Body.Text(json));
  }
}
