package io.letomq.core.plugin;

import org.jspecify.annotations.Nullable;

/** One call of a plug-in failed. The message names the plug-in, and the cause is what it threw. */
public final class PluginException extends RuntimeException {
  PluginException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
