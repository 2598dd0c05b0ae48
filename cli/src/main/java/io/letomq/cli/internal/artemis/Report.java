package io.letomq.cli.internal.artemis;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.logging.Logging;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/**
 * What a conversion left out, and what else differs. It holds names and never values, which may be
 * secret.
 */
final class Report {
  private final Map<String, List<String>> omittedByReason = new LinkedHashMap<>();
  private final Map<String, Set<String>> obstaclesByRemedy = new LinkedHashMap<>();
  private final Set<String> tuning = new LinkedHashSet<>();
  private final Set<String> idle = new LinkedHashSet<>();
  private final Set<String> notes = new LinkedHashSet<>();

  /** Something whose absence changes what the broker does. */
  void omitted(String what, String reason) {
    omittedByReason.computeIfAbsent(reason, absent -> new ArrayList<>()).add(what);
  }

  /** The name of something that Leto has no need of. */
  void tuning(String name) {
    tuning.add(name);
  }

  /** Something that had no effect in Artemis either. */
  void idle(String what) {
    idle.add(what);
  }

  /** Something without which Leto would grant more, lose messages or do the opposite. */
  void obstacle(String what, String remedy) {
    obstaclesByRemedy.computeIfAbsent(remedy, absent -> new LinkedHashSet<>()).add(what);
  }

  /** Stops the conversion with every obstacle, so that one round of changes is enough. */
  void requireNoObstacle() {
    if (obstaclesByRemedy.isEmpty()) return;
    StringJoiner text = new StringJoiner(" ");
    text.add(
        "Nothing was converted, because Leto would not do what these settings do. Change them in a copy of the instance, and convert that.");
    obstaclesByRemedy.forEach((remedy, what) -> text.add(String.join(", ", what) + ": " + remedy));
    throw CommandException.usage(text.toString());
  }

  void note(String note) {
    notes.add(note);
  }

  String text() {
    List<String> lines = new ArrayList<>();
    lines.add(
        omittedByReason.isEmpty()
            ? "Every setting that matters was carried over."
            : "Not carried over, which changes behaviour:");
    omittedByReason.forEach(
        (reason, settings) -> {
          lines.add("  " + reason);
          settings.forEach(setting -> lines.add("    " + setting));
        });
    if (!notes.isEmpty()) lines.add("Also different:");
    notes.forEach(note -> lines.add("  " + note));
    if (!idle.isEmpty())
      lines.add("Left out, since Artemis ignored them too: " + String.join(", ", idle) + ".");
    if (!tuning.isEmpty())
      lines.add(
          "Left out, since they only tuned Artemis and need nothing from you: "
              + String.join(", ", tuning)
              + ".");
    return lines.stream().map(Logging::oneLine).collect(Collectors.joining("\n", "", "\n"));
  }
}
