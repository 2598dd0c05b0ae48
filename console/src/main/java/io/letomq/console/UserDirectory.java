package io.letomq.console;

import io.letomq.core.management.Management;
import io.letomq.core.session.BrokerException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Who may log in: the users of this node's file, and those that all nodes share through the store.
 */
public interface UserDirectory {
  /** A user, without the password. */
  record Entry(String name, List<String> roles, boolean shared) {}

  CompletableFuture<List<Entry>> list(Management management);

  /**
   * Adds or replaces a shared user, who keeps the old password for null. Fails with {@link
   * BrokerException}.
   */
  CompletableFuture<Entry> put(
      Management management, String name, @Nullable String password, List<String> roles);

  CompletableFuture<Entry> remove(Management management, String name);
}
