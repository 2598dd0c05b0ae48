package io.letomq.cluster.internal.link;

import io.letomq.core.management.LinkView;
import org.jspecify.annotations.Nullable;

/**
 * A link at one moment.
 *
 * @param url where it is connected, or where it tried last
 * @param lastError why it last failed; null once it works again
 * @param backlog messages that wait for it on this broker
 * @param forwarded messages confirmed since it started
 */
public record LinkState(
    boolean connected, String url, @Nullable String lastError, long backlog, long forwarded) {
  /** As operators see it, counting also what earlier links have forwarded. */
  public LinkView view(LinkView.Kind kind, String name, long forwardedEarlier) {
    return new LinkView(
        kind, name, url, connected, lastError, backlog, forwardedEarlier + forwarded);
  }
}
