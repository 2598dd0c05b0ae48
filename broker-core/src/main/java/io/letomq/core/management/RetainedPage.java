package io.letomq.core.management;

import io.letomq.core.message.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some retained MQTT messages, in the order of their topics.
 *
 * @param next where the following page begins, or null after the last. A page may be empty though
 *     more follow
 */
public record RetainedPage(List<RetainedItem> items, @Nullable String next) {
  /**
   * A topic's message.
   *
   * @param version changes when another message replaces it
   */
  public record RetainedItem(String topic, String publisher, String version, Message message) {}
}
