package io.letomq.core.internal.cluster;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.routing.Intake;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Body;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.message.NeutralFormat;
import io.letomq.core.message.RoutingType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Carries news in link queues, cut into messages of the highest priority. So news passes a backlog,
 * and a request never arrives before word of the temporary queue that it names for its reply.
 */
final class Bulletins {
  private static final String NOTE = "_LETO_NEWS";

  /** Small, since max-message-size applies to each piece. */
  private static final int PIECE_BYTES = 8 << 10;

  private static final int MAX_BYTES = 256 << 20;

  /** What a neighbour has passed on: news or, if that is null, a request for all that it knows. */
  record Heard(UUID from, @Nullable News news) {}

  private final Intake intake;
  private final Header header;
  private final Map<UUID, BinaryWriter> unfinished = new HashMap<>();

  Bulletins(UUID self, Intake intake) {
    this.intake = intake;
    header =
        Header.of(Destination.of(Cluster.ADDRESS, RoutingType.ANYCAST), false)
            .withPriority(Header.MAX_PRIORITY)
            .withNotes(Map.of(NOTE, self.toString()));
  }

  /** A bridge can give a message any note, but every client's message gets an itinerary. */
  static boolean isBulletin(Message message) {
    Map<String, Object> notes = message.header().notes();
    return notes.containsKey(NOTE) && !notes.containsKey(Itinerary.NOTE);
  }

  void send(News news, List<Queue> links) {
    if (links.isEmpty()) return;
    byte[] bytes = news.toBytes();
    for (int from = 0; from < bytes.length; from += PIECE_BYTES) {
      byte[] piece = Arrays.copyOfRange(bytes, from, Math.min(bytes.length, from + PIECE_BYTES));
      enqueue(from, bytes.length, piece, links);
    }
  }

  void askForEverything(Queue link) {
    enqueue(0, 0, new byte[0], List.of(link));
  }

  /**
   * Gives the news that this piece completes, if any. One whose start was lost to a restart is
   * dropped, since a whole state follows on every new connection.
   *
   * @throws RuntimeException if it is malformed
   */
  @Nullable Heard receive(Message message) {
    UUID from = UUID.fromString(String.valueOf(message.header().notes().get(NOTE)));
    if (!(message.body() instanceof Body.Bytes body))
      throw new MalformedMessageException("its body is not bytes");
    BinaryReader in = new BinaryReader(body.bytes());
    long offset = in.number();
    long total = in.number();
    if (total > MAX_BYTES)
      throw new MalformedMessageException("it is longer than " + MAX_BYTES + " bytes");
    if (total == 0) return new Heard(from, null);
    BinaryWriter begun = unfinished.remove(from);
    BinaryWriter whole = offset == 0 ? new BinaryWriter(body.bytes().length) : begun;
    if (whole == null || whole.length() != offset) return null;
    if (whole.raw(in.bytes()).length() < total) {
      unfinished.put(from, whole);
      return null;
    }
    return new Heard(from, News.read(new BinaryReader(whole.toByteArray())));
  }

  private void enqueue(int offset, int total, byte[] piece, List<Queue> links) {
    byte[] body =
        new BinaryWriter(piece.length + 16).number(offset).number(total).bytes(piece).toByteArray();
    intake.transfer(
        NeutralFormat.message(header, Envelope.of(Map.of()), new Body.Bytes(body)), links, 0);
  }
}
