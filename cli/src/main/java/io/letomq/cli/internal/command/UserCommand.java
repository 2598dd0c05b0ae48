package io.letomq.cli.internal.command;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.failure.ConfigurationException;
import io.letomq.cli.internal.instance.InstanceCommand;
import io.letomq.cli.internal.manage.SharedUserCommand;
import io.letomq.cli.internal.output.Columns;
import io.letomq.cli.internal.users.Account;
import io.letomq.cli.internal.users.PasswordHash;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.json.JsonMapper;

/** {@code leto user}. */
@Command(
    description = "Edits who may log in. A running broker picks changes up within two seconds.",
    subcommands = {
      UserCommand.Add.class,
      UserCommand.ListUsers.class,
      UserCommand.Remove.class,
      UserCommand.Reset.class,
      SharedUserCommand.class
    },
    footer = {
      "",
      "The role admin may do everything. Other roles get their permissions from",
      "security-settings in etc/broker.yaml.",
      "",
      "Example:",
      "  leto user add shop-1 --password secret --role shop"
    })
public final class UserCommand {
  /** A change to the user that the command line names. */
  abstract static class Edit extends InstanceCommand {
    @Parameters(paramLabel = "NAME", description = "The user's name.")
    String name = "";

    Account existing(Map<String, Account> accounts) {
      Account account = accounts.get(name);
      if (account != null) return account;
      throw CommandException.failed("There is no user '" + name + "'. See 'leto user list'.");
    }

    /** Each node has its own file, so a failover would undo an edit of only one. */
    void tellIfOneOfAPair(String consequence) throws IOException {
      try {
        if (instance().isOneOfAPair())
          System.err.println("This changed only this node of the pair. " + consequence);
      } catch (ConfigurationException unreadable) {
        // The edit is done, and must not fail for a fault in another file.
        System.err.println("If this node is one of a pair, do the same on the other.");
      }
    }
  }

  @Command(name = "add", description = "Adds a user.")
  static final class Add extends Edit {
    @Mixin private PasswordOption password = new PasswordOption();

    @Option(
        names = "--role",
        paramLabel = "ROLE",
        split = "\\s*,\\s*",
        splitSynopsisLabel = ",",
        required = true,
        description = "The user's roles, such as admin.")
    private List<String> roles = new ArrayList<>();

    @Override
    protected void run() throws IOException {
      var users = instance().users();
      Account account = password.account(name, roles);
      users.edit(
          accounts -> {
            if (accounts.putIfAbsent(name, account) != null) {
              throw CommandException.failed(
                  "The user '" + name + "' exists. Change it with 'leto user reset'.");
            }
          });
      System.out.println("Added " + name + ".");
      tellIfOneOfAPair(
          "The other node lacks the user until you add it there too. 'leto user shared set' adds one for both.");
    }
  }

  @Command(name = "reset", description = "Gives a user a new password, new roles, or both.")
  static final class Reset extends Edit {
    @Mixin private PasswordOption password = new PasswordOption();

    @Option(
        names = "--role",
        paramLabel = "ROLE",
        split = "\\s*,\\s*",
        splitSynopsisLabel = ",",
        description = "Replaces the roles. Given alone, it keeps the password.")
    private List<String> roles = new ArrayList<>();

    @Override
    protected void run() throws IOException {
      var users = instance().users();
      PasswordHash hash = password.isGiven() || roles.isEmpty() ? password.hash() : null;
      users.edit(
          accounts -> {
            Account old = existing(accounts);
            PasswordHash newHash = hash == null ? old.password() : hash;
            List<String> newRoles = roles.isEmpty() ? old.roles() : roles;
            accounts.put(name, PasswordOption.checked(name, newHash, newRoles));
          });
      System.out.println("Changed " + name + ".");
      tellIfOneOfAPair(
          "The other node keeps the old password and roles until you do the same there.");
    }
  }

  @Command(name = "rm", description = "Removes a user.")
  static final class Remove extends Edit {
    @Override
    protected void run() throws IOException {
      instance().users().edit(accounts -> accounts.remove(existing(accounts).name()));
      System.out.println("Removed " + name + ".");
      tellIfOneOfAPair("The other node keeps the user until you remove it there too.");
    }
  }

  @Command(name = "list", description = "Lists the users and their roles.")
  static final class ListUsers extends InstanceCommand {
    record Row(String name, List<String> roles) {}

    @Option(names = "--json", description = "Prints JSON.")
    private boolean json;

    @Override
    protected void run() throws IOException {
      Collection<Account> accounts = instance().users().read().values();
      List<Row> rows = accounts.stream().map(user -> new Row(user.name(), user.roles())).toList();
      if (json) {
        System.out.println(JsonMapper.shared().writeValueAsString(rows));
        return;
      }
      Columns table = new Columns(List.of("NAME", "ROLES"), index -> false);
      rows.forEach(row -> table.add(List.of(row.name(), String.join(", ", row.roles()))));
      System.out.print(table);
    }
  }
}
