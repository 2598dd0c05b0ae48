package io.letomq.core.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreListener;
import java.lang.reflect.Method;
import org.junit.jupiter.api.Test;

class SwitchableStoreTest {
  /** A default method that is left out would compile, and answer in the store's place. */
  @Test
  void everyCallAndEveryEventIsPassedOn() throws NoSuchMethodException {
    requireOverridden(StorageManager.class, SwitchableStore.class);
    requireOverridden(StoreListener.class, StoreRelay.class);
  }

  private static void requireOverridden(Class<?> contract, Class<?> relay)
      throws NoSuchMethodException {
    for (Method method : contract.getMethods()) {
      assertThat(relay.getMethod(method.getName(), method.getParameterTypes()).getDeclaringClass())
          .as(method.getName())
          .isEqualTo(relay);
    }
  }
}
