package io.letomq.it.core;

import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.ClientProject;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** {@code JmsTour} with one of the older clients, in a class loader of its own. */
public final class OlderClient {
  private final String name;
  private final Class<?> tour;

  /** The tour is the folder's own, unless it is among the shared sources. */
  public OlderClient(String name, String... sharedSources) throws Exception {
    this.name = name;
    this.tour = new ClientProject(name, sharedSources).newClassLoader().loadClass("JmsTour");
  }

  static List<OlderClient> all() throws Exception {
    return List.of(
        new OlderClient("artemis-2.40", "JmsTour.java"),
        new OlderClient("hornetq", "JmsTour.java"));
  }

  public Stream<DynamicTest> tests(BrokerProcess broker) {
    return Stream.of(tour.getDeclaredMethods())
        .filter(
            method -> Modifier.isPublic(method.getModifiers()) && method.getParameterCount() == 0)
        .filter(method -> !method.getName().equals("close"))
        .sorted(Comparator.comparing(Method::getName))
        .map(
            method ->
                DynamicTest.dynamicTest(name + ": " + method.getName(), () -> run(broker, method)));
  }

  public void carriesOnAfter(BrokerProcess live, Runnable failover) throws Exception {
    run(live, tour.getMethod("carriesOnAfter", Runnable.class), failover);
  }

  private void run(BrokerProcess broker, Method step, Object... arguments) throws Exception {
    Thread thread = Thread.currentThread();
    ClassLoader previous = thread.getContextClassLoader();
    thread.setContextClassLoader(tour.getClassLoader());
    try (AutoCloseable instance =
        (AutoCloseable)
            tour.getConstructors()[0].newInstance(
                broker.port(), BrokerProcess.USER, BrokerProcess.PASSWORD)) {
      step.invoke(instance, arguments);
    } catch (InvocationTargetException failure) {
      throw new AssertionError(
          name + " failed " + step.getName() + ": " + failure.getCause(), failure.getCause());
    } finally {
      thread.setContextClassLoader(previous);
    }
  }
}
