package io.letomq.cli.internal.users;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.UUID;

/** Recognises a secret again without keeping it. Its key lasts as long as the process. */
final class QuickDigest {
  private final String key = UUID.randomUUID().toString();

  byte[] of(String secret) {
    try {
      return MessageDigest.getInstance("SHA-256").digest((key + secret).getBytes(UTF_8));
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException("every Java has SHA-256", impossible);
    }
  }

  String textOf(String secret) {
    return Base64.getEncoder().encodeToString(of(secret));
  }
}
