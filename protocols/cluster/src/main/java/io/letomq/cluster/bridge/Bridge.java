package io.letomq.cluster.bridge;

import io.letomq.cluster.link.Remote;
import io.letomq.cluster.link.Route;

/**
 * A bridge as it is configured.
 *
 * @param route it has an address
 * @param source all that the configuration says of it: a running bridge is left alone while this
 *     stays equal
 */
public record Bridge(Direction direction, Route route, Remote remote, Object source) {
  /** Which broker has the queue. */
  public enum Direction {
    /** This one. */
    PUSH,
    /** The other. */
    PULL
  }

  boolean pulls() {
    return direction == Direction.PULL;
  }
}
