package io.letomq.cluster.discovery;

import io.letomq.core.cluster.MemberAddress;
import io.letomq.core.cluster.MemberLogin;
import java.util.function.Consumer;

/** One way for members to find each other. */
public interface Discovery {
  /** Every search repeats within this time, so a member that is silent for much longer is gone. */
  String LONGEST_PERIOD = "1m";

  /** What a member tells the others, and what it proves that with. */
  record Self(
      String cluster, String brokerName, MemberAddress listensAt, boolean tls, MemberLogin login) {}

  /**
   * Starts to announce this member and to look for others, on threads of its own. It reports each
   * of them again and again, and keeps trying whatever goes wrong.
   *
   * @return ends the search when it is closed, which does not wait
   */
  AutoCloseable start(Self self, Consumer<MemberAddress> found);
}
