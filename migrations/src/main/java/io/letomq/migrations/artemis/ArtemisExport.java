package io.letomq.migrations.artemis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.JmsPrefixes;
import io.letomq.core.message.LargeBody;
import io.letomq.core.message.Message;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.message.RoutingType;
import io.letomq.core.selector.Selector;
import io.letomq.core.settings.Settings;
import io.letomq.core.settings.Wildcards;
import io.letomq.core.store.AddressDefinition;
import io.letomq.core.store.Change;
import io.letomq.core.store.Origin;
import io.letomq.core.store.Placement;
import io.letomq.core.store.QueueDefinition;
import io.letomq.core.store.Slot;
import io.letomq.migrations.copy.Contents;
import io.letomq.migrations.copy.CopyException;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * An export of Artemis's data, of any size. Its messages go straight into the queues that it names.
 */
public final class ArtemisExport implements Contents {
  private static final int MAX_NAME_BYTES = 1000;
  private static final long IDS_PER_MARK = 1_000_000;

  /** Artemis's own bookkeeping, which is brought along only where it holds messages. */
  private static final Pattern INTERNAL =
      Pattern.compile(
          "(?s)activemq\\.notifications|(\\$sys\\.mqtt\\.|\\$\\.artemis\\.internal\\.|\\$ACTIVEMQ_ARTEMIS_MIRROR_).*");

  private final Path file;
  private final long nowMs;
  private final boolean stripsPrefixes;
  private final Wildcards wildcards;
  private final Set<String> warnings = new TreeSet<>();

  /**
   * @param nowMs a message that was scheduled for before this time takes its turn like any other
   * @param stripsPrefixes whether names lose jms.queue. and jms.topic., as those of HornetQ clients
   *     do
   */
  public ArtemisExport(Path file, long nowMs, boolean stripsPrefixes, Wildcards wildcards) {
    this.wildcards = wildcards;
    this.stripsPrefixes = stripsPrefixes;
    this.file = file;
    this.nowMs = nowMs;
  }

  /** What an operator should know about what has been read. */
  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** All of its queues, Artemis's own too. It reads no message. */
  public List<QueueDefinition> queues() {
    return List.copyOf(read(change -> {}, false).queues.values());
  }

  @Override
  public void streamTo(Consumer<Change> sink) {
    read(sink, true);
  }

  private ExportPass read(Consumer<Change> sink, boolean withMessages) {
    try (Reader text = new InputStreamReader(Files.newInputStream(file), UTF_8.newDecoder())) {
      ExportPass pass = null;
      try {
        pass = new ExportPass(new ExportCursor(text), sink);
        pass.readBindings();
        if (withMessages) pass.readMessages();
        return pass;
      } catch (IOException | IllegalArgumentException fault) {
        throw refusal(pass, fault);
      }
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }

  private CopyException refusal(@Nullable ExportPass pass, Exception fault) {
    if (pass == null || pass.place == null) {
      return new CopyException(
          file
              + " is neither a Leto archive nor the UTF-8 XML of 'artemis data exp --output FILE'. Export it again.",
          fault);
    }
    String reason = fault instanceof EOFException ? "its body is cut short" : fault.getMessage();
    return new CopyException(
        "%s, near line %d, %s: %s. Correct that there, or export again."
            .formatted(file, pass.cursor.line(), pass.place, reason),
        fault);
  }

  private final class ExportPass {
    private final ExportCursor cursor;
    private final Consumer<Change> sink;
    private final Map<String, Set<RoutingType>> addresses = new HashMap<>();
    private final Map<String, QueueDefinition> queues = new HashMap<>();
    private final Set<String> writtenQueues = new HashSet<>();
    private final Set<String> handedAddresses = new HashSet<>();
    private final Set<String> handedQueues = new HashSet<>();
    private @Nullable String place;
    private long lastId;
    private long mark;

    ExportPass(ExportCursor cursor, Consumer<Change> sink) {
      this.cursor = cursor;
      this.sink = sink;
    }

    void readBindings() throws IOException {
      cursor.enter("activemq-journal");
      place = "in the bindings";
      cursor.enter("bindings");
      for (String kind = cursor.nextChild(); kind != null; kind = cursor.nextChild()) {
        switch (kind) {
          case "address-binding" -> readAddress();
          case "queue-binding" -> readQueue();
          default ->
              throw new IOException(
                  "<" + kind + "> is unknown to the exports of Artemis 2, which alone can be read");
        }
        cursor.leave();
      }

      addresses.keySet().stream()
          .filter(INTERNAL.asMatchPredicate().negate())
          .forEach(this::handOver);
      queues.values().stream()
          .filter(queue -> !INTERNAL.matcher(queue.name()).matches())
          .forEach(this::handOver);
    }

    void readMessages() throws IOException {
      cursor.enter("messages");
      while (cursor.enterIfAny("message")) {
        String id = cursor.attribute("id");
        place = "in message " + id;
        readMessage();
        place = "after message " + id;
      }
      cursor.leave();
      cursor.finish();
    }

    private void readAddress() throws IOException {
      Set<RoutingType> types = typesOf(name("name"));
      for (String type : cursor.attribute("routing-types").split(",", -1)) {
        if (!type.isBlank()) types.add(RoutingType.valueOf(type.strip()));
      }
      if (types.isEmpty()) types.add(RoutingType.ANYCAST);
    }

    private void readQueue() throws IOException {
      String name = name("name");
      place = "at queue '" + name + "'";
      String address = name("address");
      RoutingType type = RoutingType.valueOf(cursor.attribute("routing-type"));
      String filter = requireNonNullElse(cursor.optionalAttribute("filter-string"), "");
      Selector.parse(filter);
      typesOf(address).add(type);
      QueueDefinition queue =
          new QueueDefinition(
              nextId(),
              name,
              address,
              type,
              filter.isBlank() ? null : filter,
              Origin.EXPLICIT,
              null,
              Settings.NONE);
      QueueDefinition namesake = queues.putIfAbsent(name, queue);
      // With and without its prefix, it is one queue to Leto.
      if (!writtenQueues.add(cursor.attribute("name"))
          || (namesake != null && !isSame(namesake, queue)))
        throw new IOException(
            "it is bound twice, perhaps once with jms.queue. or jms.topic. before its name");
    }

    private void readMessage() throws IOException {
      ExportedHeaders headers = new ExportedHeaders(cursor, ArtemisExport.this::inLeto);
      List<QueueDefinition> targets = readTargets();
      cursor.enter("body");
      InputStream encoded = new EncodedBody(cursor);
      if (targets.isEmpty())
        warnings.add("The export has messages that waited in no queue. They were left out.");
      else {
        try (InputStream plain =
            headers.isCompressed() ? new InflaterInputStream(encoded) : encoded) {
          enqueue(headers, ExportedBody.read(headers.type(), plain), targets);
        }
      }
      if (encoded.read() >= 0) encoded.transferTo(OutputStream.nullOutputStream());
      cursor.leave();
    }

    private List<QueueDefinition> readTargets() throws IOException {
      Set<QueueDefinition> targets = new LinkedHashSet<>();
      cursor.enter("queues");
      while (cursor.enterIfAny("queue")) {
        String name = name("name");
        QueueDefinition queue = queues.get(name);
        if (queue == null)
          throw new IOException(
              "it waits in queue '" + name + "', which the export does not define");
        handOver(queue);
        targets.add(queue);
        cursor.leave();
      }
      return List.copyOf(targets);
    }

    private void enqueue(ExportedHeaders headers, ExportedBody body, List<QueueDefinition> targets)
        throws IOException {
      // The export does not say where a message was sent. A queue without a wildcard tells.
      QueueDefinition home =
          targets.stream()
              .filter(queue -> !wildcards.isPattern(queue.address()))
              .findFirst()
              .orElse(targets.get(0));
      if (wildcards.isPattern(home.address())) {
        warnings.add(
            "Messages in '%s' carry its wildcard as their address, since the export has no other."
                .formatted(home.name()));
      }
      Header header = headers.header(Destination.of(home.address(), home.routingType()));
      Envelope envelope = headers.envelope();

      Message message = withBody(header, envelope, body);
      long id = nextId();
      long dueMs = header.deliverAtMs() > nowMs ? header.deliverAtMs() : 0;
      int lane = dueMs == 0 ? header.priority() : Slot.SCHEDULED_LANE;
      sink.accept(
          new Change.Enqueue(
              message.withIdentity(id, envelope.timestampMs() > 0 ? envelope.timestampMs() : nowMs),
              targets.stream()
                  .map(queue -> new Placement(new Slot(queue.id(), lane, dueMs, id), 0, false))
                  .toList()));
    }

    private Message withBody(Header header, Envelope envelope, ExportedBody body)
        throws IOException {
      Message start = NeutralFormat.message(header, envelope, body.start());
      byte[] more =
          body.rest().readNBytes(Math.max(0, Message.MAX_INLINE_BYTES + 1 - start.bytes().length));
      byte[] known =
          ByteBuffer.allocate(start.bytes().length + more.length)
              .put(start.bytes())
              .put(more)
              .array();
      if (known.length <= Message.MAX_INLINE_BYTES) return start.withContent(known, null);

      int headLength = NeutralFormat.message(header, envelope, new Body.Empty()).bytes().length;
      InputStream payload =
          new SequenceInputStream(
              new ByteArrayInputStream(known, headLength, known.length - headLength), body.rest());
      long bodyId = nextId();
      long size = 0;
      for (int index = 0; ; index++) {
        byte[] chunk = payload.readNBytes(LargeBody.CHUNK_BYTES);
        if (chunk.length == 0) break;
        sink.accept(new Change.PutChunk(bodyId, index, chunk));
        size += chunk.length;
      }
      return start.withContent(
          Arrays.copyOf(known, headLength), size == 0 ? null : new LargeBody(bodyId, size));
    }

    private void handOver(String address) {
      if (!handedAddresses.add(address)) return;

      sink.accept(
          new Change.PutAddress(new AddressDefinition(address, typesOf(address), Origin.EXPLICIT)));
    }

    private void handOver(QueueDefinition queue) {
      if (!handedQueues.add(queue.name())) return;
      if (INTERNAL.matcher(queue.name()).matches() && !ExportedMqtt.isState(queue.name())) {
        warnings.add(
            "'%s' was Artemis's own. Its messages are kept in a queue of that name, and Leto does not act on them."
                .formatted(queue.name()));
      }
      handOver(queue.address());
      sink.accept(new Change.PutQueue(queue));
    }

    private Set<RoutingType> typesOf(String address) {
      return addresses.computeIfAbsent(address, absent -> EnumSet.noneOf(RoutingType.class));
    }

    private String name(String attribute) throws IOException {
      String name = inLeto(cursor.attribute(attribute));
      if (name.isEmpty()
          || name.indexOf('\0') >= 0
          || name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
        throw new IOException("a name must have 1 to " + MAX_NAME_BYTES + " bytes, and no NUL");
      }
      return name;
    }

    private long nextId() {
      if (++lastId > mark) {
        mark += IDS_PER_MARK;
        sink.accept(new Change.RaiseMark(mark));
      }
      return lastId;
    }
  }

  private String inLeto(String name) {
    String bare = JmsPrefixes.LEGACY.strip(name).name();
    if (bare.equals(name)) return name;
    warnings.add(
        stripsPrefixes
            ? "Names lost their jms.queue. and jms.topic., as those of HornetQ and Artemis 1 clients do. For other clients that use them, give the acceptors anycast-prefix: jms.queue. and multicast-prefix: jms.topic."
            : "Names keep jms.queue. and jms.topic., because broker.yaml has such names. HornetQ and Artemis 1 clients will not find these queues. If you have any, take the prefixes off in broker.yaml, and import again.");
    return stripsPrefixes ? bare : name;
  }

  private static boolean isSame(QueueDefinition one, QueueDefinition other) {
    return one.address().equals(other.address())
        && one.routingType() == other.routingType()
        && Objects.equals(one.filter(), other.filter());
  }
}
