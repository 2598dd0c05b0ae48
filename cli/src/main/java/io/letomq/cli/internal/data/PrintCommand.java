package io.letomq.cli.internal.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.instance.InstanceCommand;
import io.letomq.core.store.StorageManager;
import io.letomq.core.store.StoreContext.Purpose;
import io.letomq.migrations.copy.StoreScan;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import tools.jackson.databind.json.JsonMapper;

/** {@code leto data print}. */
@Command(
    name = "print",
    description =
        "Lists the store: a line for each address, queue, waiting message, prepared transaction and record.")
final class PrintCommand extends InstanceCommand {
  @Option(
      names = "--queue",
      paramLabel = "NAME",
      description = "Lists only this queue and its messages.")
  private @Nullable String queue;

  @Option(names = "--json", description = "Prints a JSON array.")
  private boolean json;

  private final JsonMapper mapper = JsonMapper.shared();
  private final PrintWriter out =
      new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out, UTF_8)));
  private long printed;

  @Override
  protected void run() throws IOException {
    try (StorageManager store = Stores.open(configuration(), Purpose.READ)) {
      new StoreScan(store).streamTo(new Listing(queue, this::print));
      Stores.noteIfRetired(store);
      if (queue != null && printed == 0)
        throw CommandException.failed(
            "The store has no queue '" + queue + "'. Leave out --queue to see all.");
      if (json) out.println(printed == 0 ? "[]" : "\n]");
    } finally {
      out.flush();
    }
  }

  /**
   * Values are written as JSON in either form, so that none can break a line or steer a terminal.
   */
  private void print(Map<String, Object> item) {
    if (json) out.print((printed == 0 ? "[\n" : ",\n") + mapper.writeValueAsString(item));
    else {
      out.print(item.remove(Listing.KIND));
      item.forEach((name, value) -> out.print(" " + name + "=" + mapper.writeValueAsString(value)));
      out.println();
    }
    printed++;
  }
}
