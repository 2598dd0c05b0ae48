package io.letomq.cli.internal.users;

import io.letomq.cli.internal.config.FileWatcher;
import io.letomq.cli.internal.config.YamlReader;
import io.letomq.core.management.Management;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The accounts of users.yaml as it is now. Each edit of it is audited. */
final class LiveAccounts implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LiveAccounts.class);
  private static final Logger AUDIT = LoggerFactory.getLogger(Management.AUDIT_LOGGER);
  private static final Duration PERIOD = Duration.ofMillis(250);

  private final FileWatcher watcher;
  private volatile Map<String, Account> byName;

  LiveAccounts(UsersFile file, Runnable whenEdited) throws IOException {
    byte[] content = YamlReader.bytesOrNone(file.path());
    byName = file.parse(content);
    watcher =
        new FileWatcher(
            file.path(),
            content,
            PERIOD,
            edited -> {
              replace(file.parse(edited));
              whenEdited.run();
            },
            problem -> LOG.warn("The users stay as they were: {}", problem));
  }

  Map<String, Account> byName() {
    return byName;
  }

  @Override
  public void close() {
    watcher.close();
  }

  private void replace(Map<String, Account> next) {
    for (String name : byName.keySet()) {
      if (!next.containsKey(name)) audit("remove user '%s'".formatted(name));
    }
    next.forEach(
        (name, account) -> {
          Account old = byName.get(name);
          if (old == null) {
            audit("add user '%s' with the roles %s".formatted(name, account.roles()));
            return;
          }
          if (!old.roles().equals(account.roles()))
            audit("give user '%s' the roles %s".formatted(name, account.roles()));
          if (!old.password().text().equals(account.password().text()))
            audit("give user '%s' a new password".formatted(name));
        });
    byName = next;
    LOG.info("Read the users again: there are {}", next.size());
  }

  private static void audit(String what) {
    AUDIT.info("An edit of users.yaml: {}", what);
  }
}
