package io.letomq.amqpcodec.message;

import io.letomq.core.session.Ticket;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Makes the ticket for a message of a broker that gives none: a digest of all that stays the same
 * when it is delivered again.
 */
final class Fingerprint {
  private final MessageDigest sha;
  private final int priority;

  private Fingerprint(int priority) {
    this.priority = priority;
    try {
      sha = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /**
   * Null unless the message has an id of a kind that is unique everywhere: two that only look alike
   * must both be kept.
   */
  static @Nullable Fingerprint of(byte[] start, int priority) {
    var sections = new Sections(start);
    Object id = sections.properties().value();
    if (!(id instanceof UUID || (id instanceof String text && text.startsWith("ID:")))) return null;
    var fingerprint = new Fingerprint(priority);
    int from = sections.annotationsStart();
    fingerprint.sha.update(start, from, start.length - from);
    return fingerprint;
  }

  void append(ByteBuffer more) {
    sha.update(more);
  }

  /** Once, after the message's last byte. */
  Ticket ticket() {
    ByteBuffer digest = ByteBuffer.wrap(sha.digest());
    return new Ticket(priority, digest.getLong(), digest.getLong(), Ticket.MAX_UNCONFIRMED);
  }
}
