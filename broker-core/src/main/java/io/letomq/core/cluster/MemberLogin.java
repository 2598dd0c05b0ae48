package io.letomq.core.cluster;

import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.security.Credentials;
import io.letomq.core.settings.Settings;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * How two members prove to each other that they know the cluster's password without sending it.
 *
 * <pre>
 * caller → host   the cluster's name, a nonce, and the address that it called if that was hearsay
 * host → caller   a nonce
 * caller → host   HMAC(key, "caller", all of the above)
 * host → caller   HMAC(key, "host", all of the above)
 * </pre>
 *
 * <p>The address keeps the sender of a replayed heartbeat from passing the exchange on to a true
 * member and taking the connection over. The key is stretched, since such a sender can try guesses
 * against the caller's proof.
 */
public final class MemberLogin {
  /** Its name as a SASL mechanism. */
  public static final String MECHANISM = "LETO-MEMBER-1";

  public static final int SIGNATURE_BYTES = 32;

  private static final String HMAC = "HmacSHA256";
  private static final int ITERATIONS = 100_000;
  private static final int NONCE_BYTES = 24;

  /** The other side is not a member of this cluster. */
  public static final class NotAMemberException extends Exception {
    private NotAMemberException(String reason) {
      super(reason);
    }
  }

  /** One side of one exchange. */
  public abstract static class Exchange {
    private int taken;
    private boolean proven;

    abstract byte[] step(int number, byte[] heard) throws NotAMemberException;

    /** Takes the other side's message, or none at the caller's start, and gives the answer. */
    public byte[] answer(byte[] heard) throws NotAMemberException {
      return step(taken++, heard);
    }

    /** Whether the other side has proved itself. */
    public boolean isProven() {
      return proven;
    }

    void check(byte[] expected, byte[] given) throws NotAMemberException {
      proven = MessageDigest.isEqual(expected, given);
      if (!proven)
        throw new NotAMemberException("it does not have this cluster's user and password");
    }
  }

  private final SecureRandom random = new SecureRandom();
  private final String clusterName;
  private final Credentials.Password credentials;
  private final String ownAddress;
  private final SecretKeySpec key;

  /** Takes {@link ClusterSettings}, and a tenth of a second. */
  public MemberLogin(Settings cluster, String ownAddress) {
    this.ownAddress = ownAddress;
    clusterName = cluster.get(ClusterSettings.NAME);
    credentials =
        new Credentials.Password(
            cluster.get(ClusterSettings.USER), cluster.get(ClusterSettings.PASSWORD));
    byte[] salt =
        new BinaryWriter(64)
            .text(MECHANISM)
            .text(clusterName)
            .text(credentials.user())
            .toByteArray();
    try {
      key =
          new SecretKeySpec(
              SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                  .generateSecret(
                      new PBEKeySpec(credentials.password().toCharArray(), salt, ITERATIONS, 256))
                  .getEncoded(),
              HMAC);
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** What a caller that has proved itself is logged in with. They never leave this broker. */
  public Credentials credentials() {
    return credentials;
  }

  /**
   * The side that dials.
   *
   * @param hearsay the host:port dialled if it came from a heartbeat, and otherwise empty
   */
  public Exchange asCaller(String hearsay) {
    byte[] hello =
        new BinaryWriter(128).text(clusterName).bytes(nonce()).text(hearsay).toByteArray();
    return new Exchange() {
      private byte[] challenge = {};

      @Override
      byte[] step(int number, byte[] heard) throws NotAMemberException {
        if (number == 0) return hello;
        if (number == 1) {
          challenge = heard;
          return proof("caller", hello, challenge);
        }
        check(proof("host", hello, challenge), heard);
        return new byte[0];
      }
    };
  }

  /** The side that accepts. */
  public Exchange asHost() {
    byte[] challenge = nonce();
    return new Exchange() {
      private byte[] hello = {};

      @Override
      byte[] step(int number, byte[] heard) throws NotAMemberException {
        if (number == 0) {
          checkHello(heard);
          hello = heard;
          return challenge;
        }
        check(proof("caller", hello, challenge), heard);
        return proof("host", hello, challenge);
      }
    };
  }

  /** Shows that these bytes come from a member. It is of no use in a login. */
  public byte[] sign(byte[] announcement) {
    return proof("announcement", announcement, new byte[0]);
  }

  private void checkHello(byte[] hello) throws NotAMemberException {
    try {
      BinaryReader in = new BinaryReader(hello);
      if (!in.text().equals(clusterName))
        throw new NotAMemberException("it belongs to a cluster of another name");
      in.bytes();
      String called = in.text();
      if (!called.isEmpty() && !called.equalsIgnoreCase(ownAddress))
        throw new NotAMemberException("it called another address than this member advertises");
    } catch (MalformedMessageException malformed) {
      throw new NotAMemberException("its greeting is malformed");
    }
  }

  private byte[] proof(String side, byte[] hello, byte[] challenge) {
    try {
      Mac mac = Mac.getInstance(HMAC);
      mac.init(key);
      return mac.doFinal(
          new BinaryWriter(256).text(side).bytes(hello).bytes(challenge).toByteArray());
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  private byte[] nonce() {
    byte[] nonce = new byte[NONCE_BYTES];
    random.nextBytes(nonce);
    return nonce;
  }
}
