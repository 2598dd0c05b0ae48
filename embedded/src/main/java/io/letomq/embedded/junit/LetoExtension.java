package io.letomq.embedded.junit;

import io.letomq.embedded.Leto;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives tests a broker, which starts when it is first asked for. In a static field, or named in a
 * class's {@code @ExtendWith}, it lasts for the class. In an instance field it lasts for one test.
 * A test may take the {@link Leto} as a parameter.
 */
public final class LetoExtension
    implements BeforeAllCallback, AfterAllCallback, AfterEachCallback, ParameterResolver {
  private interface Start {
    Leto broker() throws IOException;
  }

  private final Start start;
  private @Nullable Leto broker;

  /** More than one while a nested class runs. */
  private int openClasses;

  /** For {@link Leto#inMemory}. */
  public LetoExtension() {
    start = Leto::inMemory;
  }

  /** For {@link Leto#start}. */
  public LetoExtension(Path folder, String yaml) {
    start = () -> Leto.start(folder, yaml);
  }

  /** Starts it if it is not running. */
  public synchronized Leto broker() {
    try {
      if (broker == null) broker = start.broker();
      return broker;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure.getMessage(), failure);
    }
  }

  public int port() {
    return broker().port();
  }

  @Override
  public synchronized void beforeAll(ExtensionContext context) {
    openClasses++;
  }

  @Override
  public synchronized void afterAll(ExtensionContext context) {
    if (--openClasses == 0) stop();
  }

  @Override
  public synchronized void afterEach(ExtensionContext context) {
    if (openClasses == 0) stop();
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Leto.class;
  }

  @Override
  public Leto resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return broker();
  }

  private void stop() {
    if (broker != null) broker.close();
    broker = null;
  }
}
