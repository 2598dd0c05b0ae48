package io.letomq.core.security;

import org.jspecify.annotations.Nullable;

/** What a {@link LoginSource} says of a login. */
public sealed interface LoginAnswer {
  /**
   * It is let in. Equal answers are renewed together.
   *
   * @param source the one that decided, which alone is asked again
   * @param credentials what the source needs for that, if anything
   * @param validMs how long until it is {@linkplain LoginSource#renew renewed}
   */
  record Accepted(User user, LoginSource source, @Nullable Credentials credentials, long validMs)
      implements LoginAnswer {
    /** Short enough that rights follow a user within two seconds. */
    public static final long BRIEFLY = 1_000;

    /** Until its connection ends. */
    public static final long FOREVER = Long.MAX_VALUE;
  }

  /** The source knows the name, and the login is wrong. No other is asked. */
  record Rejected() implements LoginAnswer {}

  /** It is not this source's to decide, so the next is asked. */
  record Abstained() implements LoginAnswer {}

  /**
   * The source cannot tell now. A new login is refused, and one in use keeps its rights.
   *
   * @param reason for the log, and not for the client
   */
  record Unavailable(String reason) implements LoginAnswer {
    public static final String FOR_THE_CLIENT =
        "The login could not be checked. Try again later. The broker's log has the reason.";
  }
}
