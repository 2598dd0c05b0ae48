package io.letomq.cli;

import io.letomq.cli.internal.client.PerfCommand;
import io.letomq.cli.internal.client.ReceiveCommand;
import io.letomq.cli.internal.client.SendCommand;
import io.letomq.cli.internal.command.CompletionCommand;
import io.letomq.cli.internal.command.ConfigCommand;
import io.letomq.cli.internal.command.CreateCommand;
import io.letomq.cli.internal.command.RunCommand;
import io.letomq.cli.internal.command.StopCommand;
import io.letomq.cli.internal.command.UserCommand;
import io.letomq.cli.internal.config.Secrets;
import io.letomq.cli.internal.data.DataCommand;
import io.letomq.cli.internal.db.DbCommand;
import io.letomq.cli.internal.failure.Failure;
import io.letomq.cli.internal.instance.InstanceOption;
import io.letomq.cli.internal.logging.Logging;
import io.letomq.cli.internal.manage.AddressCommand;
import io.letomq.cli.internal.manage.ClusterCommand;
import io.letomq.cli.internal.manage.ConnectionCommand;
import io.letomq.cli.internal.manage.DivertCommand;
import io.letomq.cli.internal.manage.QueueCommand;
import io.letomq.cli.internal.manage.StatusCommand;
import io.letomq.cli.internal.manage.TransactionCommand;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** {@code leto}. */
@Command(
    name = "leto",
    description = "Leto, a message broker for AMQP 1.0, Core, MQTT, OpenWire and STOMP.",
    synopsisSubcommandLabel = "COMMAND",
    commandListHeading = "%nCommands:%n",
    footer = {
      "",
      "To try it, run 'leto run', and in a second terminal:",
      "  leto send orders hello",
      "  leto receive orders",
      "",
      "'leto COMMAND --help' explains a command.",
      "Exit status: 0 done, 1 failed, 2 wrong usage or configuration."
    })
@SuppressWarnings("UnusedVariable") // Picocli reads some options without their fields.
public final class Main {
  @Option(
      names = InstanceOption.NAME,
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      description = "The instance's folder. By default ./instance, unless LETO_INSTANCE is set.")
  private @Nullable Path instance;

  @Option(
      names = "--verbose",
      scope = ScopeType.INHERIT,
      description = "Logs more, and shows an error's stack trace.")
  private boolean verbose;

  @Option(
      names = {"-h", "--help"},
      scope = ScopeType.INHERIT,
      usageHelp = true,
      description = "Shows this help.")
  private boolean help;

  @Option(names = "--version", versionHelp = true, description = "Shows Leto's version.")
  private boolean version;

  private Main() {}

  private static Map<String, Class<?>> commands() {
    Map<String, Class<?>> commands = new LinkedHashMap<>();
    commands.put("create", CreateCommand.class);
    commands.put("run", RunCommand.class);
    commands.put("stop", StopCommand.class);
    commands.put("kill", StopCommand.Kill.class);

    commands.put("status", StatusCommand.class);
    commands.put("send", SendCommand.class);
    commands.put("receive", ReceiveCommand.class);

    commands.put("perf", PerfCommand.class);
    commands.put("queue", QueueCommand.class);
    commands.put("address", AddressCommand.class);
    commands.put("divert", DivertCommand.class);
    commands.put("connection", ConnectionCommand.class);
    commands.put("transaction", TransactionCommand.class);
    commands.put("cluster", ClusterCommand.class);
    commands.put("user", UserCommand.class);

    commands.put("data", DataCommand.class);
    commands.put("db", DbCommand.class);
    commands.put("config", ConfigCommand.class);
    commands.put(CompletionCommand.NAME, CompletionCommand.class);
    return commands;
  }

  public static void main(String[] arguments) {
    System.exit(execute(arguments));
  }

  /** Runs a command, and returns its exit status. */
  static int execute(String... arguments) {
    String[] words = arguments.clone();
    if (words.length > 0 && words[0].equals("help")) {
      // "leto help user add" is "leto user add --help".
      System.arraycopy(arguments, 1, words, 0, words.length - 1);
      words[words.length - 1] = "--help";
    }
    return commandLine(words).execute(words);
  }

  private static CommandLine commandLine(String... arguments) {
    Main main = new Main();
    CommandLine line = new CommandLine(main);
    Map<String, Class<?>> commands = commands();
    // Picocli inspects every command that it is given, which would slow each start.
    if (arguments.length > 0
        && commands.containsKey(arguments[0])
        && !arguments[0].equals(CompletionCommand.NAME)) {
      commands.keySet().retainAll(List.of(arguments[0]));
    }
    commands.forEach(line::addSubcommand);
    line.getCommandSpec().version("Leto " + Main.class.getPackage().getImplementationVersion());
    keepOptionsInOrder(line);
    return line.setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionStrategy(main::dispatch)
        .setParameterExceptionHandler((wrong, unused) -> explainUsage(wrong))
        .setExecutionExceptionHandler((thrown, command, parsed) -> main.explain(thrown));
  }

  private static void keepOptionsInOrder(CommandLine command) {
    command.getCommandSpec().usageMessage().sortOptions(false).abbreviateSynopsis(true);
    command.getSubcommands().values().forEach(Main::keepOptionsInOrder);
  }

  private int dispatch(ParseResult parsed) {
    Integer helped = CommandLine.executeHelpRequest(parsed);
    if (helped != null) return helped;
    List<CommandLine> path = parsed.asCommandLineList();
    CommandLine last = path.get(path.size() - 1);
    if (!last.getSubcommands().isEmpty()) {
      last.usage(System.err);
      return Failure.USAGE;
    }
    Logging.forTool(verbose);
    return new CommandLine.RunLast().execute(parsed);
  }

  private static int explainUsage(ParameterException wrong) {
    String problem = String.valueOf(wrong.getMessage());
    if (wrong instanceof UnmatchedArgumentException unknown && !unknown.getUnmatched().isEmpty()) {
      // Only the first word, and without its value: what follows may be a password.
      String word = unknown.getUnmatched().get(0).replaceFirst("(?s)=.*", "");
      List<String> similar = unknown.getSuggestions();
      problem = "Unexpected '" + word + "'";
      if (!similar.isEmpty()) problem += " (did you mean '" + similar.get(0) + "'?)";
    }
    String command = wrong.getCommandLine().getCommandSpec().qualifiedName();
    complain(problem + ". See '" + command + " --help'.");
    return Failure.USAGE;
  }

  private int explain(Exception thrown) {
    Failure failure = Failure.of(thrown);
    complain(failure.message());
    if (verbose) Logging.printStackTrace(thrown);
    return failure.exitStatus();
  }

  private static void complain(String message) {
    System.err.println("leto: " + Logging.oneLine(Secrets.maskUrls(message)));
  }
}
