package io.letomq.jdbc.spi;

import java.util.List;

/**
 * The least rights of each kind of role, as SQL for the schema's owner. Role names are taken
 * exactly, as at a login. Each method throws {@link IllegalArgumentException} for a name that no
 * role can have, or a limit that the database cannot keep.
 */
public interface Grants {
  /** A broker is a reader too, for {@code leto db query}. */
  Grants brokers(List<String> roles);

  /** Limits them to the queues that match a pattern. With none, their limit stays as it is. */
  Grants readers(List<String> roles, List<String> queues);

  /** Limits them to the addresses that match a pattern. With none, their limit stays as it is. */
  Grants senders(List<String> roles, List<String> addresses);

  /** Limits them to the queues that match a pattern. With none, their limit stays as it is. */
  Grants consumers(List<String> roles, List<String> queues);

  String script();
}
