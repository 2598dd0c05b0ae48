package io.letomq.cli.internal.db;

import static java.util.stream.Collectors.joining;

import io.letomq.cli.internal.failure.Failure;
import io.letomq.cli.internal.instance.InstanceOption;
import io.letomq.jdbc.spi.Check;
import io.letomq.jdbc.spi.Finding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.json.JsonMapper;

/** {@code leto db doctor}. */
@Command(
    name = "doctor",
    description = {
      "Checks the database as the broker's role sees it, and prints the SQL that mends each finding.",
      "It changes nothing, and exits with 1 if it finds an error or a warning."
    })
final class DoctorCommand implements Callable<Integer> {
  @Mixin private InstanceOption instance = new InstanceOption();

  @Option(
      names = "--skip",
      paramLabel = "CHECK",
      split = ",",
      description = "Leaves out these checks: ${COMPLETION-CANDIDATES}.")
  private List<Check> skipped = new ArrayList<>();

  @Option(names = "--json", description = "Prints an array of findings.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    Set<Check> checks = EnumSet.allOf(Check.class);
    skipped.forEach(checks::remove);
    List<Finding> findings =
        DbCommand.admin(instance.get()).doctor(checks).stream()
            .sorted(Comparator.comparing(Finding::severity))
            .toList();
    long troubles = findings.stream().filter(Finding::isTrouble).count();

    if (json) {
      System.out.println(JsonMapper.shared().writeValueAsString(findings));
    } else {
      findings.forEach(DoctorCommand::print);
      System.out.printf(
          "Checked %s. %s%n",
          checks.stream().map(Check::toString).collect(joining(", ")),
          troubles == 0 ? "Nothing needs mending." : "Findings to mend: " + troubles + ".");
    }
    return troubles == 0 ? 0 : Failure.FAILED;
  }

  private static void print(Finding finding) {
    System.out.printf("%s %s: %s%n", finding.severity(), finding.check(), line(finding.text()));
    for (String statement : finding.sql()) System.out.printf("    %s;%n", line(statement));
    System.out.println();
  }

  /** Any user of the database can choose some of the names, and must not steer a terminal. */
  private static String line(String text) {
    return text.replaceAll("\\p{Cc}", "?");
  }
}
