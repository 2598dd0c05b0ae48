package io.letomq.core.management;

import org.jspecify.annotations.Nullable;

/**
 * A connection that this broker keeps to another: a bridge, or a link to a member of its cluster.
 *
 * @param name a bridge's name; a member's node id, or empty while nobody has answered at the URL
 * @param error why it is not connected, if that is known
 * @param backlog the messages that wait here to cross it
 * @param forwarded those that have crossed since this node went live
 * @param queue the one that a bridge takes from; like the next two, null for a link to a member
 */
public record LinkView(
    LinkKind kind,
    String name,
    String url,
    boolean connected,
    @Nullable String error,
    long backlog,
    long forwarded,
    @Nullable String queue,
    @Nullable String filter,
    @Nullable String forwardingAddress) {
  /** The same, with what a bridge carries. */
  public LinkView carrying(String from, @Nullable String where, @Nullable String to) {
    return new LinkView(kind, name, url, connected, error, backlog, forwarded, from, where, to);
  }

  /** What a link is for. */
  public enum LinkKind {
    BRIDGE,
    PULLING_BRIDGE,
    MEMBER
  }
}
