package io.letomq.cluster.member;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.cluster.MemberAddress;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class DiscoveredMembersTest {
  private static final MemberAddress MEMBER = new MemberAddress(new UUID(1, 1), "member:1");

  private long nowNanos;
  private final DiscoveredMembers discovered = new DiscoveredMembers(() -> nowNanos);

  @Test
  void replayedHeartbeatsKeepNoNewMemberFromBeingCalled() {
    Set<MemberAddress> called = new HashSet<>();
    for (int second = 0; second < 60; second++) {
      for (int i = 0; i < 1000; i++) discovered.add(new MemberAddress(new UUID(2, i), "old:" + i));
      discovered.add(MEMBER);
      assertThat(discovered.toCall()).hasSize(256);
      called.addAll(discovered.toCall());
      nowNanos += TimeUnit.SECONDS.toNanos(1);
    }
    assertThat(called).contains(MEMBER);
  }

  @Test
  void theFormerOwnerOfAnAddressDoesNotHideItsMember() {
    discovered.add(MEMBER);
    discovered.add(new MemberAddress(new UUID(2, 2), MEMBER.address()));
    assertThat(discovered.toCall()).contains(MEMBER);
  }

  @Test
  void aSilentMemberIsNoLongerCalled() {
    discovered.add(MEMBER);
    nowNanos += TimeUnit.MINUTES.toNanos(3);
    assertThat(discovered.toCall()).isEmpty();
  }
}
