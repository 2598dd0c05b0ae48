package io.letomq.core.internal.cluster.format;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.Destination;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Where a message on a link is going. The member that first took the message chose its queues, so
 * no other applies diverts or filters to it again. It travels, and is stored, as a note.
 *
 * @param destination the message's own, which the link replaces
 * @param failures its failed deliveries so far
 * @param recipients the keys of the queues, by how they are reached
 */
public record ForwardingHeader(
    Destination destination, int failures, Map<Recipient, List<Long>> recipients) {
  static final String NOTE = "_LETO_ITINERARY";

  /**
   * The way to some queues.
   *
   * @param original whether no other queue has the message; a copy may end with its queue
   * @param asker who sent it, if the member is only to say which one has the message's group
   * @param proposal for an arbiter: a member with a consumer, in case it knows of none
   * @param hops the links crossed so far
   * @param detours how often the queues were not where they were thought to be
   */
  public record Recipient(
      UUID member,
      boolean original,
      @Nullable UUID asker,
      @Nullable UUID proposal,
      int hops,
      int detours) {
    /** One that asks no arbiter, and has yet to cross a link. */
    public static Recipient direct(UUID member, boolean original, int detours) {
      return new Recipient(member, original, null, null, 0, detours);
    }

    public Recipient afterHop() {
      return new Recipient(member, original, asker, proposal, hops + 1, detours);
    }
  }

  /**
   * Reads a message's forwarding header.
   *
   * @throws MalformedMessageException if it has none, or a damaged one
   */
  public static ForwardingHeader of(Message message) {
    if (!(message.header().notes().get(NOTE) instanceof String note))
      throw new MalformedMessageException("it does not say where it is going");
    BinaryReader in;
    try {
      in = new BinaryReader(Base64.getDecoder().decode(note));
    } catch (IllegalArgumentException damaged) {
      throw new MalformedMessageException("its forwarding header is damaged");
    }
    ForwardingHeader forwarding =
        new ForwardingHeader(in.destination(), (int) in.number(), new LinkedHashMap<>());
    for (int left = in.length(); left > 0; left--) {
      Recipient recipient =
          new Recipient(
              in.id(),
              in.flag(),
              in.optionalId(),
              in.optionalId(),
              (int) in.number(),
              (int) in.number());
      forwarding.recipients.put(recipient, in.listOf(in::number));
    }
    return forwarding;
  }

  /** The message with its own destination again, and without this header. */
  public Message detachFrom(Message message) {
    Map<String, Object> notes = new HashMap<>(message.header().notes());
    notes.remove(NOTE);
    return message.withHeader(
        message.header().withNotes(Map.copyOf(notes)).withDestination(destination));
  }

  public Message attachTo(Message message) {
    BinaryWriter out =
        new BinaryWriter(96).destination(destination).number(failures).number(recipients.size());
    recipients.forEach(
        (recipient, keys) -> {
          out.id(recipient.member()).flag(recipient.original());
          out.optionalId(recipient.asker()).optionalId(recipient.proposal());
          out.number(recipient.hops()).number(recipient.detours()).listOf(keys, out::number);
        });
    // The duplicate id was checked where the message came in, and the link has its own.
    return message.withHeader(
        message
            .header()
            .withDuplicateId(null)
            .plusNotes(Map.of(NOTE, Base64.getEncoder().encodeToString(out.toByteArray()))));
  }
}
