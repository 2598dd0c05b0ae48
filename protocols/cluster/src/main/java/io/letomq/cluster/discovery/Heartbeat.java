package io.letomq.cluster.discovery;

import io.letomq.core.cluster.MemberAddress;
import io.letomq.core.cluster.MemberLogin;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * The datagram that Artemis clients with a {@code udp://} URL read: a node id, an id of the sender,
 * and a list of connectors. The one connector here is named after the cluster. A signature follows,
 * which those clients do not read.
 */
record Heartbeat(String cluster, MemberAddress listensAt) {
  private static final String CONNECTOR =
      "org.apache.activemq.artemis.core.remoting.impl.netty.NettyConnectorFactory";
  private static final int TEXT_PARAMETER = 3;

  /** A shorter text is written as UTF-16. */
  private static final int SHORTEST_UTF = 9;

  /**
   * @param sender differs between the nodes of a pair, and from one start to the next
   */
  byte[] toBytes(UUID sender, boolean tls, MemberLogin login) throws IOException {
    String address = listensAt.address();
    int colon = address.lastIndexOf(':');
    Map<String, String> parameters = new LinkedHashMap<>();
    parameters.put("host", address.substring(0, colon));
    parameters.put("port", address.substring(colon + 1));
    if (tls) parameters.put("sslEnabled", "true");

    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutput out = new DataOutputStream(bytes);
    write(out, listensAt.member().toString());
    write(out, sender.toString());
    out.writeInt(1);
    write(out, cluster);
    write(out, CONNECTOR);
    out.writeInt(parameters.size());
    for (Map.Entry<String, String> parameter : parameters.entrySet()) {
      write(out, parameter.getKey());
      out.writeByte(TEXT_PARAMETER);
      write(out, parameter.getValue());
    }
    out.write(login.sign(bytes.toByteArray()));
    return bytes.toByteArray();
  }

  /** Whether a member wrote this datagram. */
  static boolean isSigned(byte[] datagram, int length, MemberLogin login) {
    int signed = length - MemberLogin.SIGNATURE_BYTES;
    return signed > 0
        && MessageDigest.isEqual(
            login.sign(Arrays.copyOf(datagram, signed)),
            Arrays.copyOfRange(datagram, signed, length));
  }

  /** Empty for anything else that is sent to the same group. */
  static Optional<Heartbeat> read(byte[] datagram, int length) {
    DataInput in = new DataInputStream(new ByteArrayInputStream(datagram, 0, length));
    try {
      UUID member = UUID.fromString(text(in));
      text(in);
      if (in.readInt() != 1) return Optional.empty();
      String cluster = text(in);
      text(in);
      Map<String, String> parameters = new HashMap<>();
      for (int left = in.readInt(); left > 0; left--) {
        String key = text(in);
        if (in.readByte() != TEXT_PARAMETER) return Optional.empty();
        parameters.put(key, text(in));
      }
      return parameters.containsKey("host") && parameters.containsKey("port")
          ? Optional.of(
              new Heartbeat(
                  cluster,
                  new MemberAddress(member, parameters.get("host") + ":" + parameters.get("port"))))
          : Optional.empty();
    } catch (IOException | IllegalArgumentException foreign) {
      return Optional.empty();
    }
  }

  private static void write(DataOutput out, String text) throws IOException {
    out.writeInt(text.length());
    if (text.length() < SHORTEST_UTF) out.writeChars(text);
    else out.writeUTF(text);
  }

  private static String text(DataInput in) throws IOException {
    int length = in.readInt();
    if (length >= SHORTEST_UTF) return in.readUTF();
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < length; i++) text.append(in.readChar());
    return text.toString();
  }
}
