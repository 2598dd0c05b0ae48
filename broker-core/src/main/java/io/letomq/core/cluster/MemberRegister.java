package io.letomq.core.cluster;

import java.util.List;

/** A place that all members can reach, where each signs in to find the others. */
public interface MemberRegister extends AutoCloseable {
  /**
   * Signs this member in again, and lists those that have lately. It blocks, and one thread calls
   * it.
   *
   * @throws StoreException if the place cannot be used now
   */
  List<MemberAddress> signIn(String cluster, String brokerName, MemberAddress self);

  @Override
  void close();
}
