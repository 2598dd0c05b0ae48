package io.letomq.cluster.discovery;

import io.letomq.core.cluster.MemberLogin;
import io.letomq.core.cluster.Sighting;
import java.util.function.Consumer;

/** One way for members to find each other. */
public interface Discovery {
  /** What a member tells the others, and what it proves that with. */
  record Self(
      String cluster, String brokerName, Sighting sighting, boolean tls, MemberLogin login) {}

  /** A search that has begun. Closing it does not wait. */
  interface Search extends AutoCloseable {
    @Override
    void close();
  }

  /**
   * Starts to announce this member and to look for others, on threads of its own. It reports each
   * of them again and again, and keeps trying whatever goes wrong.
   */
  Search start(Self self, Consumer<Sighting> found);
}
