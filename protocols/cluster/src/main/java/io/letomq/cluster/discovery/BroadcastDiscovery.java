package io.letomq.cluster.discovery;

import io.letomq.core.cluster.MemberAddress;
import io.letomq.core.loop.LogPace;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardSocketOptions;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds members by the heartbeats that all of them send to one multicast or broadcast address. */
public final class BroadcastDiscovery implements Discovery {
  public static final Setting<String> GROUP_ADDRESS =
      Setting.of(
          "group-address",
          "",
          "The multicast or broadcast address, such as 231.7.7.7.",
          BroadcastDiscovery::checkedAddress);
  public static final Setting<Integer> GROUP_PORT =
      Setting.count("group-port", 9876, 1, 0xffff, "Its UDP port.");
  public static final Setting<String> LOCAL_BIND_ADDRESS =
      Setting.of(
          "local-bind-address",
          "",
          "This machine's address on the network to use. Without one, the system chooses.",
          BroadcastDiscovery::checkedAddress);
  public static final Setting<Long> BROADCAST_PERIOD =
      Setting.millis(
          "broadcast-period", "2s", "100ms", LONGEST_PERIOD, "The time between heartbeats.");

  private static final Logger LOG = LoggerFactory.getLogger(BroadcastDiscovery.class);
  private static final int DATAGRAM_BYTES = 4096;

  private final InetSocketAddress group;
  private final @Nullable InetAddress local;
  private final long periodMs;

  /**
   * Opens nothing yet.
   *
   * @throws IllegalArgumentException without a group address
   */
  public BroadcastDiscovery(Settings settings) {
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(settings.get(GROUP_ADDRESS));
    if (address == null)
      throw new IllegalArgumentException(
          "Heartbeats need a group-address. Give one, such as 231.7.7.7.");
    group = new InetSocketAddress(address, settings.get(GROUP_PORT));
    local = NetUtil.createInetAddressFromIpAddressString(settings.get(LOCAL_BIND_ADDRESS));
    periodMs = settings.get(BROADCAST_PERIOD);
  }

  @Override
  public AutoCloseable start(Self self, Consumer<MemberAddress> found) {
    HeartbeatSocket heartbeats = new HeartbeatSocket(self, found);
    return new PeriodicSearch(
        "Discovery by heartbeat to " + NetUtil.toSocketAddressString(group),
        periodMs,
        heartbeats::beat,
        heartbeats::close);
  }

  private static String checkedAddress(String text) {
    if (!text.isEmpty() && NetUtil.createByteArrayFromIpAddressString(text) == null)
      throw new IllegalArgumentException("expected an IP address");
    return text;
  }

  /**
   * Opens its socket at the first beat, and again after a failure, as when the network was down.
   */
  private final class HeartbeatSocket {
    private final UUID sender = UUID.randomUUID();
    private final Self self;
    private final Consumer<MemberAddress> found;
    private @Nullable DatagramSocket receiver;
    private final LogPace warnings = new LogPace(Duration.ofMinutes(1), System::nanoTime);

    HeartbeatSocket(Self self, Consumer<MemberAddress> found) {
      this.self = self;
      this.found = found;
    }

    void beat() throws IOException {
      NetworkInterface network = local == null ? null : NetworkInterface.getByInetAddress(local);
      if (receiver == null || receiver.isClosed()) listen(network);
      byte[] datagram =
          new Heartbeat(self.cluster(), self.listensAt()).toBytes(sender, self.tls(), self.login());
      try (DatagramSocket socket = new DatagramSocket(0, local)) {
        if (network != null && group.getAddress().isMulticastAddress())
          socket.setOption(StandardSocketOptions.IP_MULTICAST_IF, network);
        socket.send(new DatagramPacket(datagram, datagram.length, group));
      }
    }

    void close() {
      if (receiver != null) receiver.close();
    }

    private void listen(@Nullable NetworkInterface network) throws IOException {
      DatagramSocket socket = new DatagramSocket(null);
      try {
        socket.setReuseAddress(true);
        // A loopback group stays on loopback. Not every system can bind to any other group's
        // address.
        socket.bind(
            group.getAddress().isLoopbackAddress()
                ? group
                : new InetSocketAddress(group.getPort()));
        if (group.getAddress().isMulticastAddress()) socket.joinGroup(group, network);
      } catch (IOException failure) {
        socket.close();
        throw failure;
      }
      receiver = socket;
      new DefaultThreadFactory("leto-heartbeats", true).newThread(() -> receive(socket)).start();
    }

    private void receive(DatagramSocket socket) {
      byte[] buffer = new byte[DATAGRAM_BYTES];
      try (socket) {
        while (true) {
          DatagramPacket packet = new DatagramPacket(buffer, buffer.length);
          socket.receive(packet);
          Heartbeat.read(buffer, packet.getLength())
              .filter(heartbeat -> heartbeat.cluster().equals(self.cluster()))
              .ifPresent(heartbeat -> hear(heartbeat, packet));
        }
      } catch (IOException closed) {
        // The next beat, if there is one, opens another.
      }
    }

    /** Anyone can send a datagram, so only a signed one may take a place among those to call. */
    private void hear(Heartbeat heartbeat, DatagramPacket packet) {
      if (Heartbeat.isSigned(packet.getData(), packet.getLength(), self.login())) {
        found.accept(heartbeat.listensAt());
      } else if (warnings.isDue()) {
        LOG.warn(
            "A heartbeat from {} is ignored, since it is not signed with this cluster's user and password. If a member sent it, give that the same ones, or upgrade it.",
            packet.getAddress().getHostAddress());
      }
    }
  }
}
