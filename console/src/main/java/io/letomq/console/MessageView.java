package io.letomq.console;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.management.ConsumerView;
import io.letomq.core.management.HeldMessage;
import io.letomq.core.management.MessagePage;
import io.letomq.core.management.MessagePage.QueuedMessage;
import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** A waiting message as the API shows it, whatever protocol sent it. */
record MessageView(
    long id,
    String address,
    String protocol,
    boolean durable,
    int priority,
    long enqueuedAtMs,
    long expiresAtMs,
    long deliverAtMs,
    int failures,
    long size,
    @Nullable String groupId,
    @Nullable String messageId,
    @Nullable Object correlationId,
    @Nullable String replyTo,
    @Nullable String subject,
    @Nullable String contentType,
    Map<String, Object> properties,
    Map<String, PropertyType> propertyTypes,
    BodyView body) {
  private static final int PREVIEW_LENGTH = 64 * 1024;

  record PageView(List<MessageView> messages, @Nullable String next) {}

  /** A body, or its beginning. A map or a list is given as JSON text. */
  record BodyView(
      String kind, @Nullable String text, byte @Nullable [] base64, boolean truncated) {}

  record HeldView(ConsumerView holder, long enqueuedAtMs, @Nullable MessageView message) {}

  static List<HeldView> allHeld(List<HeldMessage> all) {
    return all.stream().map(MessageView::held).toList();
  }

  private static HeldView held(HeldMessage held) {
    QueuedMessage item = held.item();
    return new HeldView(held.holder(), held.enqueuedAtMs(), item == null ? null : of(item));
  }

  static PageView page(MessagePage page) {
    return new PageView(page.items().stream().map(MessageView::of).toList(), page.next());
  }

  private static MessageView of(QueuedMessage item) {
    return of(item.message(), item.failures());
  }

  static MessageView of(Message message, int failures) {
    Header header = message.header();
    Envelope envelope = Envelope.of(Map.of());
    BodyView body;
    try {
      envelope = message.envelope();
      body =
          message.largeBody() == null
              ? bodyOf(message.body())
              : new BodyView("large", null, null, true);
    } catch (MalformedMessageException unreadable) {
      body = bytes("unreadable", message.bytes());
    }
    Map<String, Object> properties = new TreeMap<>(envelope.properties());
    properties.putAll(Notes.shown(header.notes()));
    Destination replyTo = envelope.replyTo();
    return new MessageView(
        message.id(),
        header.address(),
        message.format().name(),
        header.durable(),
        header.priority(),
        message.enqueuedAtMs(),
        header.expiresAtMs(),
        header.deliverAtMs(),
        failures,
        message.size(),
        header.groupId(),
        envelope.messageId(),
        envelope.correlationId(),
        replyTo == null ? null : replyTo.name(),
        envelope.type(),
        envelope.contentType(),
        properties,
        PropertyType.ofEach(properties),
        body);
  }

  private static BodyView bodyOf(Body body) {
    if (body instanceof Body.Text text) return text("text", requireNonNullElse(text.text(), ""));
    if (body instanceof Body.Bytes bytes) return bytes("bytes", bytes.bytes());
    if (body instanceof Body.Serialized object) return bytes("serialized", object.bytes());
    if (body instanceof Body.Named named)
      return text("map", JsonMapper.shared().writeValueAsString(named.values()));
    if (body instanceof Body.Sequence list)
      return text("list", JsonMapper.shared().writeValueAsString(list.values()));
    return new BodyView("none", null, null, false);
  }

  private static BodyView text(String kind, String text) {
    return new BodyView(
        kind,
        text.substring(0, Math.min(PREVIEW_LENGTH, text.length())),
        null,
        text.length() > PREVIEW_LENGTH);
  }

  private static BodyView bytes(String kind, byte[] bytes) {
    return new BodyView(
        kind,
        null,
        Arrays.copyOf(bytes, Math.min(PREVIEW_LENGTH, bytes.length)),
        bytes.length > PREVIEW_LENGTH);
  }
}
