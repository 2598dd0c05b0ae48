package io.letomq.core.session;

import java.util.concurrent.Executor;

/** A client within the broker's own process, which has no socket. */
public record LocalClient(
    Executor executor, String protocol, String remoteAddress, Runnable whenDisconnected)
    implements Client {
  @Override
  public void disconnected(BrokerException reason) {
    whenDisconnected.run();
  }
}
