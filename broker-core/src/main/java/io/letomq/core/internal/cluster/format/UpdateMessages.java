package io.letomq.core.internal.cluster.format;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.internal.intake.Intake;
import io.letomq.core.internal.queue.Queue;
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
 * Carries updates in link queues, cut into messages of the highest priority. So an update passes a
 * backlog, and a request never arrives before word of the temporary queue that it names for its
 * reply.
 */
public final class UpdateMessages {
  private static final String NOTE = "_LETO_NEWS";

  /** Small, since max-message-size applies to each piece. */
  private static final int PIECE_BYTES = 8 << 10;

  private static final int MAX_BYTES = 256 << 20;

  /**
   * What a neighbour has passed on: an update or, if that is null, a request for all that it knows.
   */
  public record Received(UUID from, @Nullable MemberUpdate update) {}

  private final Intake intake;
  private final Header header;
  private final Map<UUID, BinaryWriter> unfinished = new HashMap<>();

  public UpdateMessages(UUID self, Intake intake) {
    this.intake = intake;
    header =
        Header.of(Destination.of(Cluster.ADDRESS, RoutingType.ANYCAST), false)
            .withPriority(Header.MAX_PRIORITY)
            .withNotes(Map.of(NOTE, self.toString()));
  }

  /** A bridge can give a message any note, but every client's message gets a forwarding header. */
  public static boolean isUpdate(Message message) {
    Map<String, Object> notes = message.header().notes();
    return notes.containsKey(NOTE) && !notes.containsKey(ForwardingHeader.NOTE);
  }

  public void send(MemberUpdate update, List<Queue> links) {
    if (links.isEmpty()) return;
    byte[] bytes = update.toBytes();
    for (int from = 0; from < bytes.length; from += PIECE_BYTES) {
      byte[] piece = Arrays.copyOfRange(bytes, from, Math.min(bytes.length, from + PIECE_BYTES));
      enqueue(from, bytes.length, piece, links);
    }
  }

  public void askForEverything(Queue link) {
    enqueue(0, 0, new byte[0], List.of(link));
  }

  /**
   * Gives the update that this piece completes, if any. One whose start was lost to a restart is
   * dropped, since a whole state follows on every new connection.
   *
   * @throws RuntimeException if it is malformed
   */
  public @Nullable Received receive(Message message) {
    UUID from = UUID.fromString(String.valueOf(message.header().notes().get(NOTE)));
    if (!(message.body() instanceof Body.Bytes body))
      throw new MalformedMessageException("its body is not bytes");
    BinaryReader in = new BinaryReader(body.bytes());
    long offset = in.number();
    long total = in.number();
    if (total > MAX_BYTES)
      throw new MalformedMessageException("it is longer than " + MAX_BYTES + " bytes");
    if (total == 0) return new Received(from, null);
    BinaryWriter begun = unfinished.remove(from);
    BinaryWriter whole = offset == 0 ? new BinaryWriter(body.bytes().length) : begun;
    if (whole == null || whole.length() != offset) return null;
    if (whole.raw(in.bytes()).length() < total) {
      unfinished.put(from, whole);
      return null;
    }
    return new Received(from, MemberUpdate.read(new BinaryReader(whole.toByteArray())));
  }

  private void enqueue(int offset, int total, byte[] piece, List<Queue> links) {
    byte[] body =
        new BinaryWriter(piece.length + 16).number(offset).number(total).bytes(piece).toByteArray();
    intake.transfer(
        NeutralFormat.message(header, Envelope.of(Map.of()), new Body.Bytes(body)), links, 0);
  }
}
