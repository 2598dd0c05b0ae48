package io.letomq.cli.internal.users;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/**
 * A salted PBKDF2 hash, in Leto's form or in the {@code ENC(...)} form that Artemis writes.
 *
 * @param text as it stands in users.yaml
 */
public record PasswordHash(
    String text, String algorithm, int iterations, byte[] salt, byte[] hash) {
  /** OWASP's figure for PBKDF2 with SHA-512. */
  private static final int ITERATIONS = 210_000;

  private static final int SALT_BYTES = 16;
  private static final int HASH_BYTES = 32;
  private static final String SHA512 = "PBKDF2WithHmacSHA512";
  private static final Pattern LETO =
      Pattern.compile("pbkdf2-sha512:([1-9]\\d{0,6}):([\\w+/=]{4,256}):([\\w+/=]{20,256})");
  private static final Pattern ARTEMIS =
      Pattern.compile("ENC\\(([1-9]\\d{0,6}):(\\p{XDigit}{2,256}):(\\p{XDigit}{32,256})\\)");

  /** Hashes a password with a fresh salt, which is slow on purpose. */
  public static PasswordHash of(String password) {
    byte[] salt = new byte[SALT_BYTES];
    new SecureRandom().nextBytes(salt);
    byte[] hash = derive(SHA512, password, salt, ITERATIONS, HASH_BYTES);
    Base64.Encoder base64 = Base64.getEncoder();
    return parse(
        "pbkdf2-sha512:%s:%s:%s"
            .formatted(ITERATIONS, base64.encodeToString(salt), base64.encodeToString(hash)));
  }

  /** Throws IllegalArgumentException, without repeating the text, if it is not a hash. */
  public static PasswordHash parse(String text) {
    Matcher leto = LETO.matcher(text);
    if (leto.matches()) {
      Base64.Decoder base64 = Base64.getDecoder();
      int iterations = Integer.parseInt(leto.group(1));
      return new PasswordHash(
          text, SHA512, iterations, base64.decode(leto.group(2)), base64.decode(leto.group(3)));
    }
    Matcher artemis = ARTEMIS.matcher(text);
    if (artemis.matches()) {
      int iterations = Integer.parseInt(artemis.group(1));
      return new PasswordHash(
          text, "PBKDF2WithHmacSHA1", iterations, hex(artemis.group(2)), hex(artemis.group(3)));
    }
    throw new IllegalArgumentException(
        "a password here must be a hash. Remove this entry, and add it with 'leto user add'");
  }

  /** Matches no password, and takes as long as a real hash to say so. */
  static PasswordHash decoy() {
    return new PasswordHash("", SHA512, ITERATIONS, new byte[SALT_BYTES], new byte[HASH_BYTES]);
  }

  public boolean matches(String password) {
    return MessageDigest.isEqual(hash, derive(algorithm, password, salt, iterations, hash.length));
  }

  @Override
  public String toString() {
    return "a password's hash";
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits);
  }

  private static byte[] derive(
      String algorithm, String password, byte[] salt, int iterations, int bytes) {
    try {
      return SecretKeyFactory.getInstance(algorithm)
          .generateSecret(new PBEKeySpec(password.toCharArray(), salt, iterations, bytes * 8))
          .getEncoded();
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException("this Java lacks " + algorithm, missing);
    }
  }
}
