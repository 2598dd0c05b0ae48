package io.letomq.stomp.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.letomq.core.message.Message;
import io.letomq.core.settings.Limit;
import io.letomq.core.settings.Limits;
import io.letomq.transport.frames.FrameInput;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Cuts one client's bytes into frames. No byte is searched twice, however they are split. */
public final class StompDecoder {

  /** Of the values that the broker keeps while a subscription, a transaction or a frame lasts. */
  private static final int MAX_IDENTIFIER_CHARS = 1000;

  private static final int UNCOUNTED = -1;

  private final Limits limits;
  private @Nullable StompVersion version;

  // The frame being read.
  private @Nullable Command command;
  private Map<String, String> headers = Map.of();
  private boolean endsLinesWithCr;
  private int headBytes;
  private boolean inBody;
  private boolean streaming;
  private long bodyBytesLeft;
  private int searchedBytes;

  public StompDecoder(Limits limits) {
    this.limits = limits;
  }

  /** The client has logged in: its version's escapes and the larger limits apply. */
  public void connected(StompVersion agreed) {
    version = agreed;
  }

  /** What it keeps of the frame being read. */
  public int headBytes() {
    return headBytes;
  }

  /** The receipt header of the latest frame, as far as it was read. */
  public @Nullable String receipt() {
    return headers.get("receipt");
  }

  /**
   * What comes next, or null if more bytes must come first.
   *
   * @throws StompRefusal after which nothing more can be decoded
   */
  public @Nullable Input next(ByteBuf in) {
    while (!inBody) {
      String line = line(in);
      if (line == null) return null;
      if (command == null) begin(line);
      else header(line);
    }
    return streaming ? moreBody(in) : body(in);
  }

  private @Nullable String line(ByteBuf in) {
    int length = find(in, '\n', in.readableBytes());
    Limit limit = version == null ? limits.frameSizeBeforeLogin() : limits.headerSize();
    if (command == null && in.isReadable()) headers = Map.of();
    if (limit.isPassedBy(headBytes + (length < 0 ? in.readableBytes() : length + 1L)))
      throw new StompRefusal(limit.refusal());
    int checked = length < 0 ? in.readableBytes() : length;
    if (in.indexOf(in.readerIndex() + searchedBytes, in.readerIndex() + checked, (byte) 0) >= 0) {
      throw new StompRefusal("a frame ended before the blank line that follows its headers");
    }
    searchedBytes = length < 0 ? checked : 0;
    if (length < 0) return null;
    if (!ByteBufUtil.isText(in, in.readerIndex(), length, UTF_8))
      throw new StompRefusal("a header is not valid UTF-8");
    String line = in.toString(in.readerIndex(), length, UTF_8);
    in.skipBytes(length + 1);
    headBytes += length + 1;
    return line;
  }

  private void begin(String line) {
    endsLinesWithCr = line.endsWith("\r");
    String name = endsLinesWithCr ? line.substring(0, line.length() - 1) : line;
    if (name.isEmpty()) {
      // A heart-beat.
      headBytes = 0;
      return;
    }
    command = Command.named(name);
    headers = new LinkedHashMap<>();
  }

  private void header(String whole) {
    // Before 1.2 a carriage return is part of a value, unless the client evidently ends lines with
    // one.
    boolean stripsCr = (endsLinesWithCr || version == StompVersion.V1_2) && whole.endsWith("\r");
    String line = stripsCr ? whole.substring(0, whole.length() - 1) : whole;
    if (line.isEmpty()) {
      endHeaders();
      return;
    }
    int colon = line.indexOf(':');
    if (colon <= 0)
      throw new StompRefusal(
          "a header must be name:value, and a blank line must come before the body");
    if (limits.properties().isPassedBy(headers.size() + 1L))
      throw new StompRefusal(limits.properties().refusal());
    String name = line.substring(0, colon);
    String value = line.substring(colon + 1);
    if (version == StompVersion.V1_0) headers.putIfAbsent(name.strip(), value.strip());
    else if (version == null) headers.putIfAbsent(name, value);
    else headers.putIfAbsent(version.unescape(name), version.unescape(value));
  }

  private void endHeaders() {
    checkIdentifier("receipt");
    checkIdentifier("transaction");
    if (command == Command.SUBSCRIBE) checkIdentifier("id");
    if (requireNonNull(command).connects()) checkIdentifier("client-id");
    inBody = true;
    bodyBytesLeft = frame(new byte[0], false).number("content-length", UNCOUNTED);
    if (bodyBytesLeft < 0 && headers.containsKey("content-length"))
      throw new StompRefusal("content-length cannot be negative");
    if (!mayStream() && bodyBytesLeft > maxWholeBytes()) throw bodyTooLong();
  }

  private void checkIdentifier(String name) {
    if (headers.getOrDefault(name, "").length() > MAX_IDENTIFIER_CHARS)
      throw new StompRefusal(
          "the header '%s' has at most %d characters".formatted(name, MAX_IDENTIFIER_CHARS));
  }

  private Input.@Nullable Frame body(ByteBuf in) {
    int most = maxWholeBytes();
    int length = endOfBody(in, most);
    if (length >= 0) {
      Input.Frame frame = frame(ByteBufUtil.getBytes(in.readSlice(length)), false);
      endFrame(in);
      return frame;
    }
    if (in.readableBytes() <= most) return null;
    if (!mayStream()) throw bodyTooLong();
    streaming = true;
    return frame(ByteBufUtil.getBytes(take(in, most)), true);
  }

  private Input.@Nullable MoreBody moreBody(ByteBuf in) {
    int length = endOfBody(in, in.readableBytes());
    boolean last = length >= 0;
    if (!last && !in.isReadable()) return null;
    ByteBuf piece = take(in, last ? length : in.readableBytes());
    if (last) endFrame(in);
    return new Input.MoreBody(piece.nioBuffer(), last);
  }

  /**
   * How far off the frame's NUL is, if it has arrived and at most that many bytes precede it; else
   * -1.
   */
  private int endOfBody(ByteBuf in, int most) {
    int visible = (int) Math.min(in.readableBytes(), most + 1L);
    if (bodyBytesLeft != UNCOUNTED) return bodyBytesLeft < visible ? (int) bodyBytesLeft : -1;
    int length = find(in, '\0', visible);
    searchedBytes = length < 0 ? visible : 0;
    return length;
  }

  private int find(ByteBuf in, char wanted, int within) {
    int index =
        in.indexOf(in.readerIndex() + searchedBytes, in.readerIndex() + within, (byte) wanted);
    return index < 0 ? -1 : index - in.readerIndex();
  }

  private ByteBuf take(ByteBuf in, int length) {
    if (bodyBytesLeft != UNCOUNTED) bodyBytesLeft -= length;
    searchedBytes = 0;
    return in.readSlice(length);
  }

  private void endFrame(ByteBuf in) {
    if (in.readByte() != 0)
      throw new StompRefusal(
          "the body is longer than its content-length, which counts bytes, not characters");
    command = null;
    headBytes = 0;
    inBody = false;
    streaming = false;
  }

  private Input.Frame frame(byte[] body, boolean continues) {
    return new Input.Frame(requireNonNull(command), headers, body, continues);
  }

  private boolean mayStream() {
    return version != null && command == Command.SEND;
  }

  private int maxWholeBytes() {
    if (!mayStream()) return limits.frameSizeBeforeLogin().mostAsInt();
    // The headers share a message's inline part, and take a little more there than on the wire.
    return Math.min(FrameInput.MAX_WHOLE_BYTES, Message.MAX_INLINE_BYTES - headBytes * 5 / 4);
  }

  private StompRefusal bodyTooLong() {
    return new StompRefusal("only SEND has a body, and only after CONNECT");
  }
}
