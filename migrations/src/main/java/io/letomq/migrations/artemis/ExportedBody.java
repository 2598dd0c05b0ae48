package io.letomq.migrations.artemis;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.Body;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A body in the encoding of Artemis's Core protocol, put into the neutral model.
 *
 * @param start all of a map or a list; an empty body of the right kind for the others
 * @param rest the payload of those others, which may be of any length
 */
record ExportedBody(Body start, InputStream rest) {
  /** Maps and lists are converted in memory. */
  private static final int MAX_STRUCTURED_BYTES = 32 * 1024 * 1024;

  private static final int PIECE_BYTES = 64 * 1024;
  private static final int STRING_TYPE = 10;

  static ExportedBody read(String type, InputStream encoded) throws IOException {
    PushbackInputStream peekable = new PushbackInputStream(encoded);
    int first = peekable.read();
    boolean empty = first < 0;
    if (!empty) peekable.unread(first);
    DataInputStream in = new DataInputStream(peekable);
    return switch (type) {
      case "bytes" -> new ExportedBody(new Body.Bytes(new byte[0]), in);
      case "default" ->
          empty ? whole(new Body.Empty()) : new ExportedBody(new Body.Bytes(new byte[0]), in);
      case "text" ->
          empty || !in.readBoolean()
              ? whole(new Body.Text(null))
              : new ExportedBody(new Body.Text(""), new Utf16AsUtf8(in, length(in)));
      case "object" ->
          new ExportedBody(
              new Body.Serialized(new byte[0]), new Exactly(in, empty ? 0 : length(in)));
      case "map" -> whole(new Body.Named(empty ? Map.of() : map(bounded(in))));
      case "stream" -> whole(new Body.Sequence(list(bounded(in))));
      default -> throw new IOException("its type '" + type + "' is unknown");
    };
  }

  static ExportedBody whole(Body body) {
    return new ExportedBody(body, InputStream.nullInputStream());
  }

  private static DataInputStream bounded(InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(MAX_STRUCTURED_BYTES + 1);
    if (bytes.length > MAX_STRUCTURED_BYTES) {
      throw new IOException(
          "a map or stream message may have up to "
              + MAX_STRUCTURED_BYTES
              + " bytes, and it has more");
    }
    return new DataInputStream(new ByteArrayInputStream(bytes));
  }

  private static Map<String, @Nullable Object> map(DataInputStream in) throws IOException {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (int left = in.readBoolean() ? in.readInt() : 0; left > 0; left--) {
      values.put(simpleString(in), value(in.readByte(), in));
    }
    return values;
  }

  private static List<@Nullable Object> list(DataInputStream in) throws IOException {
    List<@Nullable Object> values = new ArrayList<>();
    for (int type = in.read(); type >= 0; type = in.read()) {
      values.add(type != STRING_TYPE ? value(type, in) : in.readBoolean() ? string(in) : null);
    }
    return values;
  }

  private static @Nullable Object value(int type, DataInputStream in) throws IOException {
    return switch (type) {
      case 0 -> null;
      case 2 -> in.readBoolean();
      case 3 -> in.readByte();
      case 4 -> bytes(in);
      case 5 -> in.readShort();
      case 6 -> in.readInt();
      case 7 -> in.readLong();
      case 8 -> in.readFloat();
      case 9 -> in.readDouble();
      case STRING_TYPE -> simpleString(in);
      case 11 -> in.readChar();
      default -> throw new IOException("its body holds a value of the unknown type " + type);
    };
  }

  /** Core's other kind of string, whose encoding depends on its length. */
  static String string(DataInputStream in) throws IOException {
    int length = length(in);
    if (length >= 4095) return simpleString(in);
    if (length >= 9) return in.readUTF();
    StringBuilder text = new StringBuilder();
    while (text.length() < length) text.append(in.readChar());
    return text.toString();
  }

  private static String simpleString(DataInputStream in) throws IOException {
    return new String(bytes(in), UTF_16LE);
  }

  private static byte[] bytes(DataInputStream in) throws IOException {
    return exactly(in, length(in));
  }

  private static int length(DataInputStream in) throws IOException {
    int length = in.readInt();
    if (length < 0) throw new IOException("its body holds a negative length");
    return length;
  }

  private static byte[] exactly(InputStream in, int length) throws IOException {
    byte[] bytes = in.readNBytes(length);
    if (bytes.length < length) throw new EOFException();
    return bytes;
  }

  /** So many bytes of a stream, which must have them. */
  private static class Exactly extends PieceStream {
    private final InputStream in;
    int left;

    Exactly(InputStream in, int length) {
      this.in = in;
      left = length;
    }

    @Override
    byte @Nullable [] nextPiece() throws IOException {
      if (left == 0) return null;
      byte[] piece = exactly(in, Math.min(left, PIECE_BYTES));
      left -= piece.length;
      return piece;
    }
  }

  private static final class Utf16AsUtf8 extends Exactly {
    /** The first half of a surrogate pair that the last piece ended with. */
    private String held = "";

    Utf16AsUtf8(InputStream in, int length) {
      super(in, length);
    }

    @Override
    byte @Nullable [] nextPiece() throws IOException {
      byte[] piece = super.nextPiece();
      if (piece == null) return null;
      String text = held + ByteBuffer.wrap(piece).order(ByteOrder.LITTLE_ENDIAN).asCharBuffer();
      int end =
          left > 0 && Character.isHighSurrogate(text.charAt(text.length() - 1))
              ? text.length() - 1
              : text.length();
      held = text.substring(end);
      return text.substring(0, end).getBytes(UTF_8);
    }
  }
}
