package io.letomq.cli.internal.users;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.letomq.cli.internal.config.Block;
import io.letomq.cli.internal.config.PrivateFiles;
import io.letomq.cli.internal.config.Section;
import io.letomq.cli.internal.config.YamlReader;
import io.letomq.cli.internal.config.YamlWriter;
import io.letomq.core.settings.Setting;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Reads and writes users.yaml. A missing file has no users. */
public record UsersFile(Path path) {
  private static final Setting<String> NAME = Setting.text("name", "", "The login.");
  private static final Setting<String> PASSWORD = Setting.secret("password", "Its hash.");
  private static final Setting<String> ROLES = Setting.text("roles", "", "Its roles.");
  private static final Section USERS =
      Section.list("users", "Who may log in.", List.of(NAME, PASSWORD), List.of(ROLES));
  private static final Section ROOT = Section.mapping("", "", List.of(), USERS);

  /** The accounts by name, in the file's order. */
  public Map<String, Account> read() throws IOException {
    return parse(YamlReader.bytesOrNone(path));
  }

  public void write(Collection<Account> accounts) throws IOException {
    PrivateFiles.write(
        path,
        "# Edit this file with 'leto user'. A running broker picks changes up.\n"
            + YamlWriter.write(
                Map.of(USERS.key(), accounts.stream().map(UsersFile::entry).toList())));
  }

  /** Changes the accounts while other editors wait, so that no edit is lost. */
  public void edit(Consumer<Map<String, Account>> change) throws IOException {
    try (FileChannel channel = FileChannel.open(path.resolveSibling(".users.lock"), CREATE, WRITE);
        FileLock unused = channel.lock()) {
      Map<String, Account> accounts = read();
      change.accept(accounts);
      write(accounts.values());
    }
  }

  Map<String, Account> parse(byte[] content) {
    Map<String, Account> accounts = new LinkedHashMap<>();
    Block root = new YamlReader(path.toString(), text -> text).read(content, ROOT);
    for (Block entry : root.entries(USERS)) {
      PasswordHash hash = entry.at(PASSWORD.name(), () -> PasswordHash.parse(entry.get(PASSWORD)));
      String name = entry.get(NAME);
      accounts.put(name, entry.at(NAME.name(), () -> new Account(name, hash, entry.names(ROLES))));
    }
    return accounts;
  }

  private static Map<String, Object> entry(Account account) {
    Map<String, Object> entry = new LinkedHashMap<>();
    entry.put(NAME.name(), account.name());
    entry.put(PASSWORD.name(), account.password().text());
    entry.put(ROLES.name(), new ArrayList<>(account.roles()));
    return entry;
  }
}
