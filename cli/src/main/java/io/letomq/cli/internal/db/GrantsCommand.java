package io.letomq.cli.internal.db;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.InstanceCommand;
import io.letomq.jdbc.spi.Grants;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code leto db grants}. */
@Command(
    name = "grants",
    description = {
      "Prints the grants for a broker, a reader, a sender and a consumer, for the schema's owner to apply. It does not connect.",
      "Each option may be repeated. Without any, the roles are leto_broker, leto_reader and leto_sender."
    },
    footer = {"", "  leto db grants --broker leto_broker --sender shop | psql -U leto_owner shop"})
final class GrantsCommand extends InstanceCommand {
  @Option(names = "--broker", paramLabel = "ROLE", description = "A role that brokers log in as.")
  private List<String> brokers = new ArrayList<>();

  @Option(names = "--reader", paramLabel = "ROLE", description = "A role that reads the views.")
  private List<String> readers = new ArrayList<>();

  @Option(names = "--sender", paramLabel = "ROLE", description = "A role that calls send().")
  private List<String> senders = new ArrayList<>();

  @Option(
      names = "--consumer",
      paramLabel = "ROLE",
      description = "A role that calls acknowledge() or receive().")
  private List<String> consumers = new ArrayList<>();

  @Option(
      names = "--read-from",
      paramLabel = "PATTERN",
      description = "Shows the readers only the queues that match, such as 'orders.#'.")
  private List<String> queues = new ArrayList<>();

  @Option(
      names = "--send-to",
      paramLabel = "PATTERN",
      description = "Lets the senders send only to the addresses that match.")
  private List<String> addresses = new ArrayList<>();

  @Option(
      names = "--consume-from",
      paramLabel = "PATTERN",
      description = "Lets the consumers consume only from the queues that match.")
  private List<String> consumedQueues = new ArrayList<>();

  @Override
  protected void run() throws IOException {
    if ((readers.isEmpty() && !queues.isEmpty()) || (senders.isEmpty() && !addresses.isEmpty()))
      throw CommandException.usage("--read-from needs a --reader, and --send-to a --sender.");
    if (consumers.isEmpty() && !consumedQueues.isEmpty())
      throw CommandException.usage("--consume-from needs a --consumer.");
    if (brokers.isEmpty() && readers.isEmpty() && senders.isEmpty() && consumers.isEmpty()) {
      brokers.add("leto_broker");
      readers.add("leto_reader");
      senders.add("leto_sender");
    }
    Grants grants = DbCommand.admin(instance()).grants();
    try {
      grants
          .brokers(brokers)
          .readers(readers, queues)
          .senders(senders, addresses)
          .consumers(consumers, consumedQueues);
      System.out.print(grants.script());
    } catch (IllegalArgumentException refusal) {
      throw CommandException.usage("Check the options: " + refusal.getMessage() + ".");
    }
  }
}
