package io.letomq.core.management;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One stop on the ways that lead from an address.
 *
 * @param taken whether the message that was asked about gets here. Of the anycast queues of one
 *     address, each that would take it in its turn counts
 * @param detail what else decides here, in words, or empty
 * @param messages all that have come here since this node went live, by any way, or -1 if they are
 *     not counted
 */
public record RouteStep(
    StepKind kind,
    String name,
    boolean taken,
    @Nullable String filter,
    String detail,
    long messages,
    List<RouteStep> next) {
  /** What a stop is. */
  public enum StepKind {
    ADDRESS,
    WILDCARD,
    DIVERT,
    EXCLUSIVE_DIVERT,
    ANYCAST_QUEUE,
    MULTICAST_QUEUE,
    /** It does not exist, and the message would make it. */
    NEW_QUEUE,
    /** Only other members of the cluster have it. */
    REMOTE_QUEUE,
    /** Where a retroactive address keeps its latest messages for later subscribers. */
    RETROACTIVE_QUEUE,
    BRIDGE,
    DEAD_LETTER,
    DROPPED,
    REFUSED,
    /** Stands for the ways that there was no room for. */
    OMITTED
  }

  /** One that nothing follows, and that counts nothing. */
  public static RouteStep end(StepKind kind, String name, boolean taken, String detail) {
    return new RouteStep(kind, name, taken, null, detail, -1, List.of());
  }
}
