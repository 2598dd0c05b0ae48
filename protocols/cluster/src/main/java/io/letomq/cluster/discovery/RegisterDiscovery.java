package io.letomq.cluster.discovery;

import io.letomq.core.cluster.MemberAddress;
import io.letomq.core.cluster.MemberRegister;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Finds members in a register that all of them sign, such as a table in a database.
 *
 * @param settings with those that say where the register is
 */
public record RegisterDiscovery(Supplier<MemberRegister> registers, Settings settings)
    implements Discovery {
  public static final Setting<Long> REFRESH_PERIOD =
      Setting.millis(
          "refresh-period",
          "2s",
          "100ms",
          LONGEST_PERIOD,
          "How often this member renews its row and reads the others.");

  @Override
  public AutoCloseable start(Self self, Consumer<MemberAddress> found) {
    MemberRegister register = registers.get();
    return new PeriodicSearch(
        "Discovery through the database",
        settings.get(REFRESH_PERIOD),
        () -> register.signIn(self.cluster(), self.brokerName(), self.listensAt()).forEach(found),
        register::close);
  }
}
