package io.letomq.it.bridge;

import io.letomq.testkit.LeakCheck;
import io.netty.util.ResourceLeakDetector;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Turns the leak detector on for a class that uses {@link Embedded}. For the other classes this JVM
 * holds only clients, which it would slow down for nothing.
 */
final class WatchForLeaks implements BeforeAllCallback, AfterAllCallback {
  private final LeakCheck check = new LeakCheck();
  private final ResourceLeakDetector.Level usual = ResourceLeakDetector.getLevel();

  @Override
  public void beforeAll(ExtensionContext context) {
    ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
    check.beforeAll(context);
  }

  @Override
  public void afterAll(ExtensionContext context) throws InterruptedException {
    try {
      check.afterAll(context);
    } finally {
      ResourceLeakDetector.setLevel(usual);
    }
  }
}
