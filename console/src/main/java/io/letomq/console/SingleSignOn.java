package io.letomq.console;

import io.letomq.core.security.LoginAnswer;
import java.net.URI;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Logs a browser in at another site, which then sends it back. No method may block. */
public interface SingleSignOn {
  /**
   * Where to send the browser.
   *
   * @param secrets what only that browser must bring back, fit for a cookie
   */
  record Redirect(URI location, String secrets) {}

  /** Where browsers reach the console, if their requests do not show that. */
  Optional<String> consoleUrl();

  /** Fails if the other site cannot be asked, having logged why. */
  CompletableFuture<Redirect> begin(URI callback, String host);

  /** Decides on a browser that has come back with this state and code. */
  CompletableFuture<LoginAnswer> finish(
      URI callback, String secrets, String state, String code, String host);
}
