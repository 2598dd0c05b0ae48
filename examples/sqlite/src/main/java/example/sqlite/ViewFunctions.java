package example.sqlite;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.BinaryReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.sql.Connection;
import java.sql.SQLException;
import org.sqlite.Function;

/**
 * What the view messages calls. Other programs can read all of its columns but body_text and id.
 */
final class ViewFunctions {
  private ViewFunctions() {}

  static void addTo(Connection connection) throws SQLException {
    Function.create(connection, "store_text", new Text());
    Function.create(connection, "store_message_id", new MessageId());
  }

  /** Null where a payload is not text. */
  private static final class Text extends Function {
    @Override
    protected void xFunc() throws SQLException {
      String kind = value_text(0);
      byte[] payload = value_blob(1);
      if (payload == null || kind.equals("SERIALIZED")) return;
      try {
        String text =
            (kind.equals("UTF16LE") ? UTF_16LE : UTF_8)
                .newDecoder()
                .decode(ByteBuffer.wrap(payload))
                .toString();
        if (!kind.equals("BYTES") || !text.contains("\0")) result(text.replace('\0', '\uFFFD'));
      } catch (CharacterCodingException notText) {
        result();
      }
    }
  }

  /** A header starts with the id. */
  private static final class MessageId extends Function {
    @Override
    protected void xFunc() throws SQLException {
      result(new BinaryReader(value_blob(0)).number());
    }
  }
}
