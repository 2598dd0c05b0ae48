package io.letomq.transport.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.Body;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** Where text meets bytes, for protocols whose bodies and headers carry no types. */
public final class Texts {
  private static final Pattern TEXT_TYPE =
      Pattern.compile("text/.*|.*[/+](json|xml|yaml|javascript)|.*/x-www-form-urlencoded");
  private static final Pattern CHARSET = Pattern.compile("(?i);\\s?+charset=\"?([\\w.:+-]+)\"?");
  private static final String TOKEN = "[\\w!#$%&'+.^`|~-]++";
  private static final Pattern MEDIA_TYPE =
      Pattern.compile(
          TOKEN + "/" + TOKEN + "(?: *; *" + TOKEN + "=(?:" + TOKEN + "|\"[ !#-~]*+\"))*+[ ;]*");
  private static final int MAX_TYPE_CHARS = 256;

  /** How JMS over AMQP shows a binary correlation id. */
  private static final String BINARY_ID_PREFIX = "ID:AMQP_BINARY:";

  private static final Pattern BINARY_ID = Pattern.compile(BINARY_ID_PREFIX + "[0-9A-F]*");

  private Texts() {}

  /** The encoding of a content type that means text, or null for any other. */
  public static @Nullable Charset charsetOf(@Nullable String contentType) {
    if (contentType == null || contentType.length() > MAX_TYPE_CHARS) return null;
    Matcher charset = CHARSET.matcher(contentType);
    if (charset.find()) {
      try {
        return Charset.forName(charset.group(1));
      } catch (IllegalArgumentException unknown) {
        return null;
      }
    }
    String type = contentType.split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    return TEXT_TYPE.matcher(type).matches() ? UTF_8 : null;
  }

  /** Whether a content type is well formed, and names no charset or a known one. */
  public static boolean isMediaType(String contentType) {
    return MEDIA_TYPE.matcher(contentType).matches()
        && (!CHARSET.matcher(contentType).find() || charsetOf(contentType) != null);
  }

  /** The content type of the same text once it has been decoded. */
  public static String withoutCharset(String contentType) {
    return CHARSET.matcher(contentType).replaceFirst("");
  }

  /**
   * Whether the bytes are well-formed UTF-8.
   *
   * @param continues more bytes follow, so the last character may be cut off
   */
  public static boolean isUtf8(byte[] bytes, boolean continues) {
    int end = bytes.length;
    if (continues && end > 0) {
      do end--;
      while (end > 0 && (bytes[end] & 0xC0) == 0x80);
    }
    return end == 0 || ByteBufUtil.isText(Unpooled.wrappedBuffer(bytes), 0, end, UTF_8);
  }

  /** A property's value as text; bytes are given in hexadecimal. */
  public static String of(Object value) {
    return value instanceof byte[] bytes
        ? HexFormat.of().withUpperCase().formatHex(bytes)
        : value.toString();
  }

  /** A correlation id as text, from which {@link #correlationIdOf} gets a binary one back. */
  public static String ofCorrelationId(Object id) {
    return id instanceof byte[] ? BINARY_ID_PREFIX + of(id) : of(id);
  }

  public static Object correlationIdOf(String text) {
    int digits = text.length() - BINARY_ID_PREFIX.length();
    boolean binary = digits % 2 == 0 && BINARY_ID.matcher(text).matches();
    return binary ? HexFormat.of().parseHex(text, BINARY_ID_PREFIX.length(), text.length()) : text;
  }

  /** A map or a list of neutral values as JSON, with bytes in Base64. */
  public static String json(@Nullable Object values) {
    return JsonMapper.shared().writeValueAsString(values);
  }

  /** The JSON that stands for a map or a list that nests another, which JMS cannot hold. */
  public static @Nullable String jsonIfNested(Body body) {
    if (body instanceof Body.Named map && map.values().values().stream().anyMatch(Texts::isNested))
      return json(map.values());
    return body instanceof Body.Sequence list && list.values().stream().anyMatch(Texts::isNested)
        ? json(list.values())
        : null;
  }

  public static boolean isNested(@Nullable Object value) {
    return value instanceof Map || value instanceof List;
  }
}
