package io.letomq.cluster.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.cluster.ClusterSettings;
import io.letomq.core.cluster.MemberAddress;
import io.letomq.core.cluster.MemberLogin;
import io.letomq.core.settings.Settings;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeartbeatTest {
  private static final UUID MEMBER = new UUID(1, 2);
  private static final MemberLogin LOGIN = login("a-long-secret");

  @ParameterizedTest
  @CsvSource({"shop, a:1", "Zürich and beyond, orders-1.example:61616", "shop, [::1]:61616"})
  void itReadsBackWholeOrNotAtAll(String cluster, String address) throws IOException {
    Heartbeat heartbeat = new Heartbeat(cluster, new MemberAddress(MEMBER, address));
    byte[] datagram = heartbeat.toBytes(MEMBER, true, LOGIN);
    assertThat(Heartbeat.read(datagram, datagram.length)).contains(heartbeat);
    for (int length = 0; length < datagram.length - MemberLogin.SIGNATURE_BYTES; length++) {
      assertThat(Heartbeat.read(datagram, length)).isEmpty();
    }
  }

  @Test
  void noDamageStopsTheListener() throws IOException {
    byte[] whole =
        new Heartbeat("shop", new MemberAddress(MEMBER, "a:1")).toBytes(MEMBER, false, LOGIN);
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 10_000; i++) {
      byte[] datagram = whole.clone();
      datagram[random.nextInt(datagram.length)] = (byte) random.nextInt();
      if (Heartbeat.read(datagram, datagram.length).isEmpty()) refused++;
    }
    assertThat(refused).isPositive();
  }

  @Test
  void theSignatureCoversEveryByte() throws IOException {
    byte[] whole =
        new Heartbeat("shop", new MemberAddress(MEMBER, "a:1")).toBytes(MEMBER, false, LOGIN);
    assertThat(Heartbeat.isSigned(whole, whole.length, LOGIN)).isTrue();
    for (int i = 0; i < whole.length; i++) {
      byte[] changed = whole.clone();
      changed[i] ^= 1;
      assertThat(Heartbeat.isSigned(changed, changed.length, LOGIN)).isFalse();
      assertThat(Heartbeat.isSigned(whole, i, LOGIN)).isFalse();
    }
  }

  @Test
  void aListenerReportsNoForgedHeartbeat() throws Exception {
    InetAddress loopback = InetAddress.getByName("127.0.0.1");
    int port;
    try (DatagramSocket free = new DatagramSocket(0, loopback)) {
      port = free.getLocalPort();
    }
    Settings settings =
        Settings.NONE
            .with(BroadcastDiscovery.GROUP_ADDRESS, "127.0.0.1")
            .with(BroadcastDiscovery.GROUP_PORT, String.valueOf(port))
            .with(BroadcastDiscovery.LOCAL_BIND_ADDRESS, "127.0.0.1");
    MemberAddress own = new MemberAddress(new UUID(3, 4), "self:1");
    MemberAddress member = new MemberAddress(MEMBER, "member:1");
    BlockingQueue<MemberAddress> found = new LinkedBlockingQueue<>();
    AutoCloseable search =
        new BroadcastDiscovery(settings)
            .start(new Discovery.Self("shop", "self", own, false, LOGIN), found::add);
    try (search;
        DatagramSocket socket = new DatagramSocket(0, loopback)) {
      assertThat(found.poll(1, TimeUnit.MINUTES)).isEqualTo(own);
      byte[] forged =
          new Heartbeat("shop", new MemberAddress(MEMBER, "forger:1"))
              .toBytes(MEMBER, false, login("a guess"));
      byte[] real = new Heartbeat("shop", member).toBytes(MEMBER, false, LOGIN);
      socket.connect(loopback, port);
      socket.send(new DatagramPacket(forged, forged.length));
      socket.send(new DatagramPacket(forged, forged.length - MemberLogin.SIGNATURE_BYTES));
      socket.send(new DatagramPacket(real, real.length));
      MemberAddress next = own;
      while (own.equals(next)) next = found.poll(1, TimeUnit.MINUTES);
      assertThat(next).isEqualTo(member);
    }
  }

  private static MemberLogin login(String password) {
    return new MemberLogin(
        Settings.NONE.with(ClusterSettings.USER, "member").with(ClusterSettings.PASSWORD, password),
        "a:1");
  }
}
