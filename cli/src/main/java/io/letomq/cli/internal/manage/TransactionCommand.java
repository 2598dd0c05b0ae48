package io.letomq.cli.internal.manage;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code leto transaction}. */
@Command(
    description = "Resolves prepared XA transactions whose manager is gone.",
    footer = {"", "Choose the outcome that the transaction's other resources had."})
public final class TransactionCommand {
  @Command(description = "Lists the prepared transactions.")
  void list(@Mixin ApiLink api) {
    api.list(
        "/transactions",
        new Table("No transaction is prepared.")
            .text("XID", "xid")
            .time("PREPARED", "preparedAtMs")
            .number("SENDS", "sends")
            .number("ACKS", "acks"));
  }

  @Command(description = "Commits a prepared transaction.")
  void commit(
      @Parameters(paramLabel = "XID", description = "As 'list' shows it.") String xid,
      @Mixin ApiLink api) {
    api.change("POST", "/transactions/%s/commit", xid, "Committed");
  }

  @Command(description = "Rolls a prepared transaction back.")
  void rollback(
      @Parameters(paramLabel = "XID", description = "As 'list' shows it.") String xid,
      @Mixin ApiLink api) {
    api.change("POST", "/transactions/%s/rollback", xid, "Rolled back");
  }
}
