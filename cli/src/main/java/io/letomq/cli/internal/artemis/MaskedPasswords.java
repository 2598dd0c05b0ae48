package io.letomq.cli.internal.artemis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;

/** Reads the passwords that {@code artemis mask} hid with its default codec and key. */
final class MaskedPasswords {
  private static final Pattern ENCLOSED = Pattern.compile("(?s)ENC\\((.*)\\)");
  private static final String DEFAULT_KEY = "clusterpassword";
  private static final int BLOCK_BYTES = 8;
  private static final String OTHER_CODEC = "is masked with a codec or key of your own";

  private final boolean allMasked;

  MaskedPasswords(XmlElement core) {
    allMasked = core.takeFlag("mask-password", false);
  }

  /** Empty if it was masked in another way. */
  Optional<String> inConfiguration(String text) {
    return allMasked && !ENCLOSED.matcher(text).matches() ? unmask(text) : plain(text);
  }

  /** The same, or else an IllegalArgumentException with the remedy. */
  String require(String text) {
    Optional<String> password = inConfiguration(text);
    if (password.isPresent()) return password.get();
    throw new IllegalArgumentException("Its password " + OTHER_CODEC + ". Add it by hand.");
  }

  /** For the files of logins, where only ENC(...) says that it is masked. */
  static String requireOfLogin(String text) {
    return plain(text)
        .orElseThrow(() -> new IllegalArgumentException("its password " + OTHER_CODEC));
  }

  private static Optional<String> plain(String text) {
    Matcher enclosed = ENCLOSED.matcher(text);
    return enclosed.matches() ? unmask(enclosed.group(1)) : Optional.of(text);
  }

  /** The cipher text is written as a signed number, which drops its leading sign bytes. */
  @SuppressWarnings("InsecureCryptoUsage") // Artemis chose the cipher; nothing is encrypted here.
  private static Optional<String> unmask(String hex) {
    try {
      BigInteger number = new BigInteger(hex, 16);
      byte[] digits = number.toByteArray();
      byte[] blocks = new byte[(digits.length + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES];
      Arrays.fill(blocks, (byte) (number.signum() < 0 ? -1 : 0));
      System.arraycopy(digits, 0, blocks, blocks.length - digits.length, digits.length);
      Cipher cipher = Cipher.getInstance("Blowfish/ECB/PKCS5Padding");
      cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec(DEFAULT_KEY.getBytes(UTF_8), "Blowfish"));
      return Optional.of(
          UTF_8.newDecoder().decode(ByteBuffer.wrap(cipher.doFinal(blocks))).toString());
    } catch (GeneralSecurityException | NumberFormatException | IOException otherCodec) {
      return Optional.empty();
    }
  }
}
