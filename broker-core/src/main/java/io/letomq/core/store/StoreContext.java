package io.letomq.core.store;

import io.letomq.core.message.MessageFormats;
import io.letomq.core.settings.Settings;
import java.nio.file.Path;

/**
 * What a store is opened with.
 *
 * @param settings the keys under {@code store}
 * @param ha the keys under {@code ha}: {@link HaSettings}
 * @param broker the top-level keys, among them the node's name and {@link DiskSettings}
 * @param instance where relative paths start
 * @param advertisedAddress host:port at which clients reach this node when it is live, or empty
 */
public record StoreContext(
    Purpose purpose,
    Settings settings,
    Settings ha,
    Settings broker,
    Path instance,
    String advertisedAddress,
    MessageFormats formats,
    StoreListener listener) {
  /** Why the store is opened. Each purpose keeps every other process out, standbys included. */
  public enum Purpose {
    SERVE,
    /** Filled by a tool. It does not wait. */
    WRITE,
    /** Changed by a tool. It does not wait, and the store must exist. */
    UPDATE,
    /** Read by a tool. It does not wait, creates nothing, and leaves the data as it is. */
    READ;

    public boolean mayCreate() {
      return this == SERVE || this == WRITE;
    }
  }

  /** For tools and tests: no HA, and nobody listening. */
  public static StoreContext of(Purpose purpose, Settings settings, Path instance) {
    return new StoreContext(
        purpose,
        settings,
        Settings.NONE,
        Settings.NONE,
        instance,
        "",
        MessageFormats.installed(),
        new StoreListener() {});
  }
}
