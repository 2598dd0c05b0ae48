package io.letomq.core.internal.cluster.format;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The ids and maps in what members store and tell each other. */
public final class ClusterEncoding {
  private ClusterEncoding() {}

  public static BinaryWriter id(BinaryWriter out, UUID id) {
    return out.number(id.getMostSignificantBits()).number(id.getLeastSignificantBits());
  }

  public static UUID id(BinaryReader in) {
    return new UUID(in.number(), in.number());
  }

  static void optionalId(BinaryWriter out, @Nullable UUID id) {
    out.flag(id != null);
    if (id != null) id(out, id);
  }

  static @Nullable UUID optionalId(BinaryReader in) {
    return in.flag() ? id(in) : null;
  }

  /** Empty at the end of the input, so that members can be upgraded one at a time. */
  static <K, V> Map<K, V> optionalMap(
      BinaryReader in, Function<BinaryReader, K> key, Function<BinaryReader, V> value) {
    Map<K, V> map = new LinkedHashMap<>();
    for (int left = in.hasRemaining() ? in.length() : 0; left > 0; left--)
      map.put(key.apply(in), value.apply(in));
    return map;
  }
}
