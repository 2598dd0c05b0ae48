package io.letomq.cluster.discovery;

import io.letomq.core.cluster.MemberAddress;
import io.letomq.core.cluster.MemberRegister;
import io.letomq.core.settings.Setting;
import io.letomq.core.settings.Settings;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Finds members in a register that all of them sign, such as a table in a database. */
public final class RegisterDiscovery implements Discovery {
  public static final Setting<Long> REFRESH_PERIOD =
      Setting.millis(
          "refresh-period",
          "2s",
          "100ms",
          LONGEST_PERIOD,
          "How often this member renews its row and reads the others.");

  private final Supplier<MemberRegister> registers;
  private final Settings settings;

  public RegisterDiscovery(Supplier<MemberRegister> registers, Settings settings) {
    this.registers = registers;
    this.settings = settings;
  }

  /** With those that say where the register is. */
  public Settings settings() {
    return settings;
  }

  @Override
  public Search start(Self self, Consumer<MemberAddress> found) {
    MemberRegister register = registers.get();
    return new PeriodicSearch(
        "Discovery through the database",
        settings.get(REFRESH_PERIOD),
        () -> register.signIn(self.cluster(), self.brokerName(), self.listensAt()).forEach(found),
        register::close);
  }
}
