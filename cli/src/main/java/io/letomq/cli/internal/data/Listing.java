package io.letomq.cli.internal.data;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.Notes;
import io.letomq.core.message.Payload;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Change;
import io.letomq.core.store.Placement;
import io.letomq.core.store.PreparedBranch;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.StoredRecord;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Describes a store's contents, item by item. */
final class Listing implements Consumer<Change> {
  static final String KIND = "kind";
  private static final int PREVIEW_BYTES = 200;

  private final @Nullable String onlyQueue;
  private final Consumer<Map<String, Object>> printer;
  private final Map<Long, String> listedQueues = new HashMap<>();

  Listing(@Nullable String onlyQueue, Consumer<Map<String, Object>> printer) {
    this.onlyQueue = onlyQueue;
    this.printer = printer;
  }

  @Override
  public void accept(Change change) {
    if (change instanceof Change.PutQueue put) list(put.queue());
    if (change instanceof Change.Enqueue enqueue) list(enqueue);
    if (onlyQueue != null) return;
    if (change instanceof Change.PutAddress put) list(put.address());
    if (change instanceof Change.Prepare prepare) list(prepare.branch());
    if (change instanceof Change.PutRecord put) list(put.record());
  }

  private void list(AddressDefinition address) {
    new Item("address")
        .with("name", address.name())
        .with("routingTypes", new TreeSet<>(address.routingTypes()))
        .print();
  }

  private void list(QueueDefinition queue) {
    if (onlyQueue != null && !onlyQueue.equals(queue.name())) return;
    listedQueues.put(queue.id(), queue.name());
    new Item("queue")
        .with("name", queue.name())
        .with("address", queue.address())
        .with("routingType", queue.routingType())
        .with("filter", queue.filter())
        .with("settings", new TreeMap<>(queue.settings().texts()))
        .print();
  }

  private void list(Change.Enqueue change) {
    Message message = change.message();
    Header header = message.header();
    for (Placement placement : change.placements()) {
      String queue = listedQueues.get(placement.slot().queueId());
      if (queue == null) continue;
      Item item =
          new Item("message")
              .with("queue", queue)
              .with("position", placement.slot().position())
              .with("priority", header.priority())
              .with("deliveryCount", placement.deliveryCount())
              .withTime("enqueuedAt", message.enqueuedAtMs())
              .withTime("deliverAt", placement.slot().dueMs())
              .withTime("expiresAt", header.expiresAtMs())
              .with("protocol", message.format().name())
              .with("size", message.size());
      describeContent(message, item).print();
    }
  }

  private void list(PreparedBranch branch) {
    new Item("prepared")
        .with("xid", branch.id().toString())
        .withTime("preparedAt", branch.preparedAtMs())
        .with("sends", branch.sends().size())
        .with("acks", branch.acks().size())
        .print();
  }

  private void list(StoredRecord record) {
    new Item("record")
        .with("space", record.space())
        .with("key", record.key())
        .with("size", record.value().length)
        .print();
  }

  private static Item describeContent(Message message, Item item) {
    try {
      Envelope envelope = message.envelope();
      Map<String, Object> properties = new TreeMap<>(envelope.properties());
      properties.putAll(Notes.shown(message.header().notes()));
      return item.with("messageId", envelope.messageId())
          .with("correlationId", envelope.correlationId())
          .with("properties", properties)
          .with("text", startOfText(message.bytes(), envelope.payload()));
    } catch (MalformedMessageException unreadable) {
      return item.with("unreadable", unreadable.getMessage());
    }
  }

  private static @Nullable String startOfText(byte[] bytes, Payload payload) {
    Charset charset =
        payload.kind() == Payload.Kind.UTF8
            ? UTF_8
            : payload.kind() == Payload.Kind.UTF16LE ? UTF_16LE : null;
    if (charset == null || payload.offset() > bytes.length) return null;
    int length =
        (int) Math.min(PREVIEW_BYTES, Math.min(payload.length(), bytes.length - payload.offset()));
    return new String(bytes, (int) payload.offset(), length, charset)
        + (length < payload.length() ? "..." : "");
  }

  private final class Item {
    private final Map<String, Object> fields = new LinkedHashMap<>();

    Item(String kind) {
      fields.put(KIND, kind);
    }

    Item with(String name, @Nullable Object value) {
      if (value != null) fields.put(name, value);
      return this;
    }

    Item withTime(String name, long epochMs) {
      return with(name, epochMs == 0 ? null : Instant.ofEpochMilli(epochMs).toString());
    }

    void print() {
      printer.accept(fields);
    }
  }
}
