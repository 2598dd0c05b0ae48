package io.letomq.core.internal.cluster.format;

import io.letomq.core.internal.queue.Queue;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.selector.Selector;
import java.util.List;

/**
 * The consumers of a queue on one member.
 *
 * @param unselective how many of them take any message
 * @param selectors those of the rest
 * @param sinceMs since when there has always been one, by that member's clock
 */
public record Demand(int consumers, int unselective, List<Selector> selectors, long sinceMs) {
  public static final Demand NONE = new Demand(0, 0, List.of(), 0);

  /** The consumers of a paused queue want nothing. */
  public static Demand of(Queue queue, long sinceMs) {
    int consumers = queue.dispatcher().consumerCount();
    if (consumers == 0 || queue.policy().isPaused()) return NONE;
    List<Selector> selectors = queue.dispatcher().selectors();
    return new Demand(
        consumers, consumers - selectors.size(), selectors.stream().distinct().toList(), sinceMs);
  }

  public static Demand read(BinaryReader in) {
    return new Demand(
        (int) in.number(),
        (int) in.number(),
        in.listOf(() -> Selector.parse(in.text())),
        in.number());
  }

  public void writeTo(BinaryWriter out) {
    out.number(consumers).number(unselective);
    out.listOf(selectors, selector -> out.text(selector.text()));
    out.number(sinceMs);
  }

  /** Its member's share of such messages. Selective consumers count as one together. */
  public int weight(MessageFields message) {
    for (Selector selector : selectors) {
      if (selector.matches(message)) return unselective + 1;
    }
    return unselective;
  }

  public boolean wants(MessageFields message) {
    return unselective > 0 || weight(message) > 0;
  }
}
