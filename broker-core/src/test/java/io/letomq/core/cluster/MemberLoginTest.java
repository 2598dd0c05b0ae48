package io.letomq.core.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.core.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class MemberLoginTest {
  private static final MemberLogin HOST = login("shop", "a-long-secret");
  private static final MemberLogin CALLER = login("shop", "a-long-secret");
  private static final byte[] NOTHING = {};

  @Test
  void twoMembersProveThemselvesWithoutThePassword() throws Exception {
    var caller = CALLER.asCaller("host:1");
    var host = HOST.asHost();
    List<byte[]> said = exchange(caller, host);
    assertThat(caller.isProven() && host.isProven()).isTrue();
    said.forEach(bytes -> assertThat(new String(bytes, UTF_8)).doesNotContain("a-long-secret"));
  }

  @Test
  void anotherPasswordClusterOrAddressIsRefused() {
    assertThatThrownBy(() -> exchange(login("shop", "a guess").asCaller(""), HOST.asHost()))
        .hasMessageContaining("password");
    assertThatThrownBy(() -> exchange(login("bank", "a-long-secret").asCaller(""), HOST.asHost()))
        .hasMessageContaining("another name");
    assertThatThrownBy(() -> exchange(CALLER.asCaller("elsewhere:1"), HOST.asHost()))
        .hasMessageContaining("another address");
    assertThatThrownBy(() -> HOST.asHost().answer(new byte[] {99}))
        .hasMessageContaining("malformed");
  }

  @Test
  void aProofServesOnlyOnceAndOnlyItsOwnSide() throws Exception {
    List<byte[]> said = exchange(CALLER.asCaller(""), HOST.asHost());
    var host = HOST.asHost();
    host.answer(said.get(0));
    assertThatThrownBy(() -> host.answer(said.get(2)))
        .isInstanceOf(MemberLogin.NotAMemberException.class);

    var caller = CALLER.asCaller("");
    caller.answer(NOTHING);
    byte[] ownProof = caller.answer(said.get(1));
    assertThatThrownBy(() -> caller.answer(ownProof))
        .isInstanceOf(MemberLogin.NotAMemberException.class);
    assertThat(caller.isProven() || host.isProven()).isFalse();
  }

  private static List<byte[]> exchange(MemberLogin.Exchange caller, MemberLogin.Exchange host)
      throws MemberLogin.NotAMemberException {
    List<byte[]> said = new ArrayList<>(List.of(caller.answer(NOTHING)));
    for (var side : List.of(host, caller, host, caller))
      said.add(side.answer(said.get(said.size() - 1)));
    return said;
  }

  private static MemberLogin login(String cluster, String password) {
    return new MemberLogin(
        Settings.NONE
            .with(ClusterSettings.NAME, cluster)
            .with(ClusterSettings.USER, "member")
            .with(ClusterSettings.PASSWORD, password),
        "host:1");
  }
}
