package io.letomq.console;

import io.letomq.core.node.Node;

/** The probes for supervisors and load balancers. They need no login. */
public final class Health {
  private Health() {}

  public static void addTo(Routes routes, Node node) {
    routes.page("/health/live", request -> answer(node, true));
    routes.page("/health/ready", request -> answer(node, node.isReady()));
    routes.page("/health/started", request -> answer(node, hasStarted(node)));
  }

  private static Response answer(Node node, boolean passes) {
    return Response.text(passes ? 200 : 503, state(node));
  }

  /** A rolling update may go on to the next node once this one serves, or could. */
  private static boolean hasStarted(Node node) {
    return node.role() == Node.Role.LIVE || node.role() == Node.Role.STANDBY;
  }

  private static String state(Node node) {
    return switch (node.role()) {
      case STARTING -> "starting";
      case STANDBY -> "standby";
      case LIVE -> node.isReady() ? "live" : "live, waiting for its store";
      case STOPPED -> "stopped";
    };
  }
}
