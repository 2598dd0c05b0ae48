package io.letomq.cli.internal.data;

import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.failure.CommandException;
import io.letomq.core.node.Node;
import io.letomq.core.node.SwitchableStore;
import java.nio.file.Path;
import java.util.Optional;

/** What an export or a migration needs of the broker that it runs in. */
public interface MovingBroker {
  Node node();

  /** As it started, but with the store that it is on now. */
  Configuration configuration();

  /** The file that will choose the store at the next start. Empty if something else will. */
  Optional<Path> configFile();

  /** The broker is on that store now. */
  void moved(Configuration target);

  /** Logs it once, and shows it to operators in place of any earlier warning. */
  void warn(String text);

  default SwitchableStore store() {
    return node()
        .store()
        .orElseThrow(
            () -> CommandException.failed("This node is no longer live. Ask the live one."));
  }
}
