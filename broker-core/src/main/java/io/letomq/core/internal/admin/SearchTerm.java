package io.letomq.core.internal.admin;

import io.letomq.core.message.Envelope;
import io.letomq.core.message.Header;
import io.letomq.core.message.Notes;
import io.letomq.core.selector.MessageFields;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What an operator has pasted into a search. Values are compared whole, and as text. */
final class SearchTerm {
  /** JMS shows ids with these in front, and the sender may know them without. */
  private static final Pattern JMS_PREFIX =
      Pattern.compile("ID:(AMQP_(UUID|ULONG|STRING|NO_PREFIX):)?");

  private final String text;
  private final @Nullable String name;
  private final String value;

  SearchTerm(String typed) {
    text = typed.strip();
    int equals = text.indexOf('=');
    name = equals < 1 ? null : unquoted(text.substring(0, equals));
    value = unquoted(text.substring(equals + 1));
  }

  boolean matches(MessageFields fields) {
    if (text.isEmpty() || (name != null && is(fields.property(name), value))) return true;
    Header header = fields.message().header();
    Envelope envelope = fields.envelope();
    return isId(envelope.messageId())
        || isId(envelope.correlationId())
        || is(fields.message().id(), text)
        || is(header.groupId(), text)
        || is(header.duplicateId(), text)
        || envelope.properties().values().stream().anyMatch(property -> is(property, text))
        || Notes.shown(header.notes()).entrySet().stream()
            // Or 0 and 1 would find every dead letter.
            .filter(note -> !note.getKey().equals(Notes.ORIG_ROUTING_TYPE))
            .anyMatch(note -> is(note.getValue(), text));
  }

  private boolean isId(@Nullable Object id) {
    if (!(id instanceof String shown)) return false;
    Matcher prefix = JMS_PREFIX.matcher(shown);
    return shown.equals(text) || (prefix.lookingAt() && is(shown.substring(prefix.end()), text));
  }

  private static boolean is(@Nullable Object found, String wanted) {
    return wanted.equals(Objects.toString(found, null));
  }

  private static String unquoted(String part) {
    return part.strip().replaceFirst("(?s)^(['\"])(.*)\\1$", "$2");
  }
}
