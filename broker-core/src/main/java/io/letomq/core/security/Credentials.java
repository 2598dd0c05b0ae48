package io.letomq.core.security;

/** What a client offers at login. */
public sealed interface Credentials {
  /** Anonymous if both are empty. */
  static Credentials of(String user, String password) {
    return user.isEmpty() && password.isEmpty() ? new Anonymous() : new Password(user, password);
  }

  /** Nothing. */
  record Anonymous() implements Credentials {}

  /** A name and its password. */
  record Password(String user, String password) implements Credentials {
    @Override
    public String toString() {
      return "password of " + user;
    }
  }

  /** The user named by a client certificate that the transport has verified. */
  record Certificate(String user) implements Credentials {}
}
