package io.letomq.cli.internal.instance;

/**
 * What a running broker tells the commands of its instance's owner.
 *
 * @param token the password of {@code Account.OWNER}, new at each start
 * @param amqpUrl an acceptor without TLS, or empty if there is none or the node was never live
 * @param httpUrl empty if HTTP is off or not yet open
 */
public record RunningBroker(long pid, String token, String amqpUrl, String httpUrl) {
  @Override
  public String toString() {
    return "process " + pid;
  }
}
