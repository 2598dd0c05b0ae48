package io.letomq.migrations.artemis;

import io.letomq.core.message.Body;
import io.letomq.core.message.Message;
import io.letomq.migrations.copy.CopyException;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** How Artemis keeps MQTT's state: as messages, in queues of its own. */
public final class ExportedMqtt {
  /** Holds a message for each session. */
  public static final String SESSIONS = "$sys.mqtt.sessions";

  /** Before a topic's address, it names the queue of that topic's retained message. */
  public static final String RETAINED = "$sys.mqtt.retain.";

  /**
   * One subscription of a session.
   *
   * @param options as in the byte of SUBSCRIBE
   * @param identifier 0 for none
   */
  public record SessionFilter(String filter, int options, int identifier) {}

  private ExportedMqtt() {}

  public static boolean isState(String name) {
    return name.equals(SESSIONS) || name.startsWith(RETAINED);
  }

  /** Of a message in {@link #SESSIONS}. */
  public static String clientId(Message session) {
    return String.valueOf(session.envelope().properties().get("_AMQ_LVQ_NAME"));
  }

  /** Of a message in {@link #SESSIONS}. */
  public static List<SessionFilter> filters(Message session) {
    try {
      if (session.largeBody() != null || !(session.body() instanceof Body.Bytes body))
        throw new IOException("no short body of bytes");
      DataInputStream in = new DataInputStream(new ByteArrayInputStream(body.bytes()));
      if (in.readByte() != 0) throw new IOException("unknown version");
      List<SessionFilter> filters = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        String filter = ExportedBody.string(in);
        int options =
            in.readInt()
                | (in.readBoolean() ? 4 : 0)
                | (in.readBoolean() ? 8 : 0)
                | (in.readInt() << 4);
        filters.add(new SessionFilter(filter, options, in.readBoolean() ? in.readInt() : 0));
      }
      return filters;
    } catch (IOException unreadable) {
      throw new CopyException(
          "The MQTT session of '%s' cannot be read. Take its message out of the export, and import again."
              .formatted(clientId(session)),
          unreadable);
    }
  }
}
