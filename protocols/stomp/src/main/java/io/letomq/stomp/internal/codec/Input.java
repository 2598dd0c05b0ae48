package io.letomq.stomp.internal.codec;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the decoder finds in a client's bytes. */
public sealed interface Input {
  /**
   * A frame. Of repeated headers it has the first.
   *
   * @param continues the body goes on in {@link MoreBody}
   */
  record Frame(Command command, Map<String, String> headers, byte[] body, boolean continues)
      implements Input {
    public @Nullable String header(String name) {
      return headers.get(name);
    }

    public String required(String name) {
      String value = headers.get(name);
      if (value == null || value.isEmpty())
        throw new StompRefusal(command + " needs a header '" + name + "'");
      return value;
    }

    /** The value of the first of these headers that is present. */
    public @Nullable String firstOf(String... names) {
      return Arrays.stream(names)
          .map(headers::get)
          .filter(Objects::nonNull)
          .findFirst()
          .orElse(null);
    }

    public boolean flag(String name) {
      return Boolean.parseBoolean(headers.getOrDefault(name, "").strip());
    }

    public long number(String name, long absent) {
      String value = headers.get(name);
      if (value == null) return absent;
      try {
        return Long.parseLong(value.strip());
      } catch (NumberFormatException notANumber) {
        throw new StompRefusal(
            "the header '" + name + "' must be a whole number, not " + StompRefusal.quote(value));
      }
    }

    /** A number, brought within the range of an int. */
    public int smallNumber(String name, int absent) {
      return (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, number(name, absent)));
    }
  }

  /** The next bytes of a long body. They are valid only until more is decoded. */
  record MoreBody(ByteBuffer bytes, boolean last) implements Input {}
}
