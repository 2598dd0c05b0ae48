package io.letomq.core.management;

import io.letomq.core.security.LoginAnswer.Accepted;
import io.letomq.core.security.User;
import org.jspecify.annotations.Nullable;

/**
 * Whoever manages the broker.
 *
 * @param via how they reached it, for the audit log, such as "http 10.0.0.7"
 * @param login how they were let in, so that a job stops when that is no longer valid
 */
public record Operator(User user, String via, @Nullable Accepted login) {
  public Operator(User user, String via) {
    this(user, via, null);
  }
}
