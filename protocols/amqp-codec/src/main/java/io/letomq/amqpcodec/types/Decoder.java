package io.letomq.amqpcodec.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.settings.LimitSettings;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over a run of encoded values: a frame's body, a message, or the inside of a list or map.
 *
 * <p>Reading past the last element of a list gives null, as it does for the fields that a composite
 * type leaves off. Every size is checked against the bytes that are there before it is used. The
 * buffer's own indexes are left alone.
 */
public final class Decoder {
  /** No setting allows deeper nesting, so this is enough for whatever the broker once accepted. */
  public static final int DEPTH_CEILING = LimitSettings.NESTING_DEPTH_CEILING;

  /** The inside of a list or map that is missing. Reading it changes nothing, so it is shared. */
  public static final Decoder EMPTY = new Decoder(Unpooled.EMPTY_BUFFER, 0, 0, 0, 0);

  private static final int UNCOUNTED = Integer.MAX_VALUE;

  private final ByteBuf buffer;
  private final int limit;
  private int position;
  private int valuesLeft;
  private int depthLeft;

  public Decoder(ByteBuf buffer, int from, int to, int depthMax) {
    this(buffer, from, to, UNCOUNTED, depthMax);
  }

  private Decoder(ByteBuf buffer, int from, int to, int count, int depthLeft) {
    this.buffer = buffer;
    this.position = from;
    this.limit = to;
    this.valuesLeft = count;
    this.depthLeft = depthLeft;
  }

  /** Reads bytes that were checked when they arrived. */
  public static Decoder of(byte[] bytes, int from, int to) {
    return new Decoder(Unpooled.wrappedBuffer(bytes), from, to, DEPTH_CEILING);
  }

  public int position() {
    return position;
  }

  public boolean hasNext() {
    return valuesLeft == UNCOUNTED ? position < limit : valuesLeft > 0;
  }

  /** The format code of the next value, which stays unread. */
  public int peek() {
    if (valuesLeft == 0) return Codes.NULL;
    require(1);
    return buffer.getUnsignedByte(position);
  }

  /** Reads the next value if it is null, and says whether it was. */
  public boolean skipNull() {
    boolean isNull = peek() == Codes.NULL;
    if (isNull) code();
    return isNull;
  }

  public boolean bool(boolean absent) {
    int code = code();
    return switch (code) {
      case Codes.NULL -> absent;
      case Codes.TRUE -> true;
      case Codes.FALSE -> false;
      case Codes.BOOLEAN -> bits(1) != 0;
      default -> throw unexpected("a boolean", code);
    };
  }

  /** Reads a uint or anything narrower. */
  public long uint(long absent) {
    int code = code();
    return switch (code) {
      case Codes.NULL -> absent;
      case Codes.UINT_0 -> 0;
      case Codes.UBYTE, Codes.SMALL_UINT -> bits(1);
      case Codes.USHORT -> bits(2);
      case Codes.UINT -> bits(4);
      default -> throw unexpected("an unsigned integer", code);
    };
  }

  /** Reads a uint that may not be null. */
  public long mandatoryUint(String field) {
    long value = uint(-1);
    if (value < 0) throw missing(field);
    return value;
  }

  public long ulong(long absent) {
    return switch (peek()) {
      case Codes.ULONG_0, Codes.SMALL_ULONG, Codes.ULONG -> bits(Codes.fixedWidth(code()));
      default -> uint(absent);
    };
  }

  public long timestampMillis(long absent) {
    int code = code();
    return switch (code) {
      case Codes.NULL -> absent;
      case Codes.TIMESTAMP -> bits(8);
      default -> throw unexpected("a timestamp", code);
    };
  }

  /**
   * Reads a string or a symbol: clients mix them up, and no field allows both to mean two things.
   */
  public @Nullable String text() {
    int code = textCode();
    return code == Codes.NULL ? null : text(code);
  }

  /** Checks what {@link #text()} would read, and builds nothing. */
  public void checkText() {
    ValueChecker.check(this, textCode());
  }

  public @Nullable Binary binary() {
    int code = code();
    if (code == Codes.NULL) return null;
    if (!Codes.isBinary(code)) throw unexpected("binary data", code);
    return new Binary(bytes(size(code)));
  }

  /** Reads a field that holds no symbol, one symbol or an array of them. */
  public List<String> symbols() {
    if (!Codes.isArray(peek())) {
      String single = text();
      return single == null ? List.of() : List.of(single);
    }
    Decoder elements = enter(code());
    var symbols = new ArrayList<String>();
    int code = elements.valuesLeft == 0 ? Codes.SYMBOL_8 : elements.rawCode();
    if (!Codes.isSymbol(code) && !Codes.isString(code))
      throw unexpected("an array of symbols", code);
    while (symbols.size() < elements.valuesLeft) symbols.add(elements.text(code));
    return symbols;
  }

  /** Reads a map with symbols for keys. Null reads as an empty map. */
  public Map<String, @Nullable Object> symbolMap() {
    if (skipNull()) return Map.of();
    var map = new LinkedHashMap<String, @Nullable Object>();
    for (Decoder entries = map(); entries.hasNext(); )
      map.put(String.valueOf(entries.text()), entries.value());
    return map;
  }

  /** Reads the descriptor of a described value, and leaves the cursor on that value. */
  public Descriptor descriptor() {
    int code = peek();
    if (code != Codes.DESCRIBED) throw unexpected("a described type", code);
    position++;
    int descriptorCode = rawCode();
    return descriptorCode == Codes.SMALL_ULONG
        ? Descriptor.ofCode(bits(1))
        : Descriptor.of(ValueReader.read(this, descriptorCode));
  }

  /** Moves past a list and returns a cursor over its elements. */
  public Decoder list() {
    int code = code();
    if (!Codes.isList(code)) throw unexpected("a list", code);
    return enter(code);
  }

  /** Moves past a map and returns a cursor over its keys and values. Null reads as an empty map. */
  public Decoder map() {
    int code = code();
    if (code != Codes.NULL && !Codes.isMap(code)) throw unexpected("a map", code);
    return enter(code == Codes.NULL ? Codes.LIST_0 : code);
  }

  /** Reads any value, as one of the types that {@link Encoder#value} takes. */
  public @Nullable Object value() {
    return ValueReader.read(this, code());
  }

  /** Reads a value whose format code is known already, as in an array. */
  public @Nullable Object valueAfter(int code) {
    return ValueReader.read(this, code);
  }

  /** Moves past the next value without looking inside it. */
  public Decoder skip() {
    int code = code();
    // Each descriptor is one more value to pass.
    for (int values = 1; ; code = rawCode()) {
      if (code == Codes.DESCRIBED) {
        values++;
      } else {
        take(width(code));
        if (--values == 0) return this;
      }
    }
  }

  /** Moves past the next value, and throws unless all of it is well formed. Builds nothing. */
  public void check() {
    ValueChecker.check(this, code());
  }

  /** Checks the rest of this list or map, and that no bytes follow its last element. */
  public void checkRest() {
    while (hasNext()) check();
    requireEnd();
  }

  /**
   * Reads the size of a binary, string or symbol whose content need not have arrived yet, and
   * leaves the cursor on that content.
   */
  public long contentSize() {
    return bits(Codes.sizeWidth(code()));
  }

  /**
   * Moves past the next value if it is the given ASCII string or symbol, and says whether it was.
   */
  public boolean skipIf(String ascii) {
    int code = peek();
    if (!Codes.isString(code) && !Codes.isSymbol(code)) return false;
    int start = position;
    position++;
    boolean same = size(code) == ascii.length();
    // Names that share a prefix are common, so compare from the end.
    for (int i = ascii.length() - 1; same && i >= 0; i--)
      same = buffer.getByte(position + i) == ascii.charAt(i);
    position = start;
    if (same) skip();
    return same;
  }

  public static <T> T mandatory(@Nullable T value, String field) {
    if (value == null) throw missing(field);
    return value;
  }

  public static DecodeException missing(String field) {
    return new DecodeException("the mandatory field '" + field + "' is missing");
  }

  private int textCode() {
    int code = code();
    if (code != Codes.NULL && !Codes.isString(code) && !Codes.isSymbol(code))
      throw unexpected("a string or symbol", code);
    return code;
  }

  int code() {
    if (valuesLeft == 0) return Codes.NULL;
    if (valuesLeft != UNCOUNTED) valuesLeft--;
    return rawCode();
  }

  /** Reads a format code that does not start a new element of this list or map. */
  int rawCode() {
    return buffer.getUnsignedByte(take(1));
  }

  ByteBuf buffer() {
    return buffer;
  }

  public int count() {
    return valuesLeft;
  }

  boolean isAtEnd() {
    return position == limit;
  }

  Decoder enter(int code) {
    descend();
    ascend();
    if (code == Codes.LIST_0) return new Decoder(buffer, position, position, 0, depthLeft - 1);
    int size = size(code);
    int end = position + size;
    int countWidth = Codes.sizeWidth(code);
    long count = size < countWidth ? UNCOUNTED : bits(countWidth);
    // Only an array's elements can take no bytes at all.
    if (count >= UNCOUNTED || (count > size && !Codes.isArray(code)))
      throw new DecodeException("a list, map or array has more elements than fit its size");
    if (Codes.isMap(code) && count % 2 != 0)
      throw new DecodeException("a map has a key without a value");
    var inside = new Decoder(buffer, position, end, (int) count, depthLeft - 1);
    position = end;
    return inside;
  }

  void descend() {
    if (--depthLeft < 0) {
      throw new DecodeException(
          "values are nested more deeply than limits.max-nesting-depth allows");
    }
  }

  void ascend() {
    depthLeft++;
  }

  /** Reads a big-endian unsigned number of 0, 1, 2, 4 or 8 bytes. */
  long bits(int width) {
    int at = take(width);
    return switch (width) {
      case 0 -> 0;
      case 1 -> buffer.getUnsignedByte(at);
      case 2 -> buffer.getUnsignedShort(at);
      case 4 -> buffer.getUnsignedInt(at);
      default -> buffer.getLong(at);
    };
  }

  int size(int code) {
    long size = bits(Codes.sizeWidth(code));
    require(size);
    return (int) size;
  }

  byte[] bytes(int size) {
    return ByteBufUtil.getBytes(buffer, take(size), size);
  }

  String text(int code) {
    int size = size(code);
    int at = take(size);
    ValueChecker.requireUtf8(buffer, at, size);
    return buffer.toString(at, size, UTF_8);
  }

  void requireEnd() {
    if (position != limit)
      throw new DecodeException("a list, map or array is longer than its elements");
  }

  int width(int code) {
    int width = Codes.fixedWidth(code);
    return width == Codes.SIZED ? size(code) : width;
  }

  int take(long size) {
    require(size);
    int at = position;
    position += (int) size;
    return at;
  }

  private void require(long size) {
    if (size > limit - position) {
      throw new DecodeException(
          "a value needs %d bytes where %d are left".formatted(size, limit - position));
    }
  }

  private static DecodeException unexpected(String expected, int code) {
    return new DecodeException(
        "expected %s, but found format code 0x%02x".formatted(expected, code));
  }
}
