package io.letomq.core.management;

/**
 * What closing a connection or a consumer would do to messages now.
 *
 * @param returned those that go back to their queues
 * @param deadLettered those whose last attempt fails with it
 * @param lost those of queues that end or empty with it, and dead letters that have no address
 * @param endsConnection also true for a consumer whose protocol cannot end it alone
 */
public record CloseCount(long returned, long deadLettered, long lost, boolean endsConnection) {
  public static final CloseCount UNLIMITED =
      new CloseCount(Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, true);
}
