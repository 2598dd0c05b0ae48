package io.letomq.cli.internal.artemis;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.cli.internal.logging.Logging;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a conversion left out, and what else differs. It holds names and never values, which may be
 * secret.
 */
final class Report {
  private final Map<String, List<String>> omittedByReason = new LinkedHashMap<>();
  private final Map<String, Set<String>> obstaclesByRemedy = new LinkedHashMap<>();
  private final Set<String> notes = new LinkedHashSet<>();

  void omitted(String what, String reason) {
    omittedByReason.computeIfAbsent(reason, absent -> new ArrayList<>()).add(what);
  }

  /** Something without which Leto would grant more, lose messages or do the opposite. */
  void obstacle(String what, String remedy) {
    obstaclesByRemedy.computeIfAbsent(remedy, absent -> new LinkedHashSet<>()).add(what);
  }

  /** Stops the conversion with every obstacle, so that one round of changes is enough. */
  void requireNoObstacle() {
    if (obstaclesByRemedy.isEmpty()) return;
    throw CommandException.usage(
        obstaclesByRemedy.entrySet().stream()
            .map(remedy -> String.join(", ", remedy.getValue()) + ": " + remedy.getKey())
            .collect(
                Collectors.joining(
                    " ",
                    "Nothing was converted, because Leto would not do what these settings do. Change them in a copy of the instance, and convert that. ",
                    "")));
  }

  void note(String note) {
    notes.add(note);
  }

  String text() {
    List<String> lines = new ArrayList<>();
    lines.add(omittedByReason.isEmpty() ? "Every setting was carried over." : "Not carried over:");
    omittedByReason.forEach(
        (reason, settings) -> {
          lines.add("  " + reason);
          settings.forEach(setting -> lines.add("    " + setting));
        });
    if (!notes.isEmpty()) lines.add("Also:");
    notes.forEach(note -> lines.add("  " + note));
    return lines.stream().map(Logging::oneLine).collect(Collectors.joining("\n", "", "\n"));
  }
}
