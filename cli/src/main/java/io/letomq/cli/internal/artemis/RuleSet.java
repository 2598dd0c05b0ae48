package io.letomq.cli.internal.artemis;

import io.letomq.cli.internal.failure.CommandException;
import io.letomq.core.settings.Wildcards;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Artemis's security or address settings: under each key, the preferred match that has a value
 * wins. Leto ranks matches differently, so where that changes the outcome, the addresses that two
 * matches share get an entry of their own, which is closer than both.
 */
final class RuleSet<V> {
  private static final int MAX_OVERLAPS = 10_000;

  private record Rule<V>(ArtemisMatch match, Map<String, V> values) {}

  private final String kind;
  private final Wildcards wildcards;
  private final Report report;
  private final Map<WordPattern, List<Rule<V>>> byPattern = new LinkedHashMap<>();
  private final List<Rule<V>> wild = new ArrayList<>();
  private final Map<String, V> unmatched;

  /**
   * @param kind the name of the rules' element
   * @param unmatched what an address has that no rule matches. If there is such a value, names with
   *     an empty word get entries too, since Leto's wildcards reach more of them
   */
  RuleSet(String kind, Map<String, V> unmatched, Wildcards wildcards, Report report) {
    this.wildcards = wildcards;
    this.kind = kind;
    this.unmatched = unmatched;
    this.report = report;
  }

  void add(ArtemisMatch match, Map<String, V> values) {
    Rule<V> rule = new Rule<>(match, values);
    byPattern.computeIfAbsent(match.pattern(), absent -> new ArrayList<>()).add(rule);
    if (match.pattern().isWild()) wild.add(rule);
  }

  Set<WordPattern> patterns() {
    return byPattern.keySet();
  }

  /** What Artemis gives the addresses of this pattern, unless a narrower match has its say. */
  Map<String, V> valuesOf(WordPattern pattern) {
    List<Rule<V>> rules = new ArrayList<>();
    if (!pattern.isWild()) rules.addAll(byPattern.getOrDefault(pattern, List.of()));
    wild.stream().filter(rule -> applies(rule, pattern)).forEach(rules::add);
    rules.sort(Comparator.comparing(Rule::match, ArtemisMatch.PREFERRED_FIRST));
    Map<String, V> values = new LinkedHashMap<>();
    Map<String, ArtemisMatch> winners = new HashMap<>();
    for (Rule<V> rule : rules) {
      for (Map.Entry<String, V> own : rule.values().entrySet()) {
        ArtemisMatch winner = winners.putIfAbsent(own.getKey(), rule.match());
        if (winner == null) values.put(own.getKey(), own.getValue());
        else if (!own.getValue().equals(values.get(own.getKey()))) refuseTie(winner, rule.match());
      }
    }
    unmatched.forEach(values::putIfAbsent);
    return values;
  }

  /** Entries by their match, with which Leto gives every address what Artemis does. */
  Map<String, Map<String, V>> inLetosTerms() {
    List<WordPattern> patterns = withOverlaps();
    Map<WordPattern, Map<String, V>> written = new HashMap<>();
    List<WordPattern> writtenWild = new ArrayList<>();
    List<WordPattern> closestLast = new ArrayList<>(patterns);
    closestLast.sort(Comparator.comparing(WordPattern::text, wildcards.closestLast()));
    for (WordPattern pattern : closestLast) {
      Map<String, V> inherited = new HashMap<>(unmatched);
      for (WordPattern wider : writtenWild)
        if (wider.covers(pattern)) inherited.putAll(written.getOrDefault(wider, Map.of()));
      List<Rule<V>> own = byPattern.getOrDefault(pattern, List.of());
      own.forEach(rule -> inherited.keySet().removeAll(rule.values().keySet()));
      Map<String, V> values = valuesOf(pattern);
      values.entrySet().removeIf(value -> value.getValue().equals(inherited.get(value.getKey())));
      if (own.isEmpty() && values.isEmpty()) continue;
      written.put(pattern, values);
      if (pattern.isWild()) writtenWild.add(pattern);
      if (own.isEmpty() && pattern.words().contains(""))
        report.note(
            "Each %s with an empty word, as after a last dot, keeps the rights of names that Artemis's wildcards left out and Leto's do not."
                .formatted(kind));
      else if (own.isEmpty())
        report.note(
            "The %s for '%s' is new. It keeps Artemis's choice between two matches that overlap there."
                .formatted(kind, pattern.text()));
    }
    Map<String, Map<String, V>> entries = new LinkedHashMap<>();
    for (WordPattern pattern : patterns) {
      Map<String, V> values = written.get(pattern);
      if (values != null) entries.put(pattern.text(), values);
    }
    return entries;
  }

  private boolean applies(Rule<V> rule, WordPattern pattern) {
    return rule.match().pattern().covers(pattern)
        && exceptionsTo(rule).stream().noneMatch(exception -> exception.covers(pattern));
  }

  private List<WordPattern> exceptionsTo(Rule<V> rule) {
    return unmatched.isEmpty() ? List.of() : rule.match().pattern().emptyWordCases();
  }

  /** The rules' own patterns, followed by their exceptions and every intersection of these. */
  private List<WordPattern> withOverlaps() {
    Set<WordPattern> all = new LinkedHashSet<>(byPattern.keySet());
    wild.forEach(rule -> all.addAll(exceptionsTo(rule)));
    List<WordPattern> factors = all.stream().filter(WordPattern::isWild).toList();
    Deque<WordPattern> pending = new ArrayDeque<>(all);
    while (!pending.isEmpty()) {
      WordPattern next = pending.remove();
      if (!next.isWild()) continue;
      for (WordPattern factor : factors)
        factor.intersection(next).filter(all::add).ifPresent(pending::add);
      if (all.size() > byPattern.size() + MAX_OVERLAPS)
        throw CommandException.usage(
            "The matches of the %ss overlap in more than %d ways. Use fewer that start with *, and convert again."
                .formatted(kind, MAX_OVERLAPS));
    }
    return List.copyOf(all);
  }

  private void refuseTie(ArtemisMatch winner, ArtemisMatch other) {
    if (ArtemisMatch.PREFERRED_FIRST.compare(winner, other) == 0)
      report.obstacle(
          "broker.xml %1$s[%2$s] and %1$s[%3$s]".formatted(kind, winner.written(), other.written()),
          "They disagree and rank the same, so chance decides in Artemis. Add a setting for the addresses that both match.");
  }
}
