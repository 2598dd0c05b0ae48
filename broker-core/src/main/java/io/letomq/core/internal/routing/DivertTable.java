package io.letomq.core.internal.routing;

import static java.util.Objects.requireNonNullElse;

import io.letomq.core.internal.commit.CommitBatcher;
import io.letomq.core.internal.rules.Names;
import io.letomq.core.message.BinaryReader;
import io.letomq.core.message.BinaryWriter;
import io.letomq.core.plugin.Transformer;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.settings.BrokerConfig.Divert;
import io.letomq.core.settings.BrokerConfig.DivertRouting;
import io.letomq.core.settings.InvalidConfigException;
import io.letomq.core.settings.Wildcards;
import io.letomq.core.store.Change;
import io.letomq.core.store.RecordSpaces;
import io.letomq.core.store.Recovered;
import io.letomq.core.store.StoredRecord;
import it.unimi.dsi.fastutil.objects.Object2LongOpenHashMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The diverts of the configuration, joined by those that operators have put in the store. The
 * configuration wins: a stored divert that clashes with it is suspended for as long as it does.
 */
public final class DivertTable {
  private static final Logger LOG = LoggerFactory.getLogger(DivertTable.class);
  private static final String SPACE = RecordSpaces.DIVERTS;
  private static final int MAX_STORED = 1000;

  private final CommitBatcher log;
  private final Wildcards wildcards;

  private final Map<String, Divert> stored = new TreeMap<>();
  private final Map<String, String> clashes = new HashMap<>();
  private final Object2LongOpenHashMap<String> forwarded = new Object2LongOpenHashMap<>();
  private List<Divert> configured = List.of();

  /** A transformer keeps its guard, which calls it from one thread at a time. */
  private final IdentityHashMap<Transformer, DivertTransformer> guards = new IdentityHashMap<>();

  private Diverts current;

  public DivertTable(CommitBatcher log, Wildcards wildcards) {
    this.log = log;
    this.wildcards = wildcards;
    current = new Diverts(List.of(), wildcards, DivertTransformer::new);
  }

  /** Those that apply now. Each change makes another object. */
  public Diverts current() {
    return current;
  }

  /** Must finish before anything is routed. */
  public CompletableFuture<Boolean> restore(Recovered recovered) {
    return log.readSpace(recovered, SPACE, record -> stored.put(record.key(), decode(record)));
  }

  public List<Divert> configured() {
    return configured;
  }

  public Collection<Divert> stored() {
    return stored.values();
  }

  public boolean has(String name) {
    return stored.containsKey(name) || isConfigured(name);
  }

  /** Why a stored divert is suspended, or empty. */
  public String clashOf(String name) {
    return clashes.getOrDefault(name, "");
  }

  /** The messages that a divert has forwarded since this node went live. */
  public long forwardedBy(String name) {
    return forwarded.getLong(name);
  }

  void countForwarded(String name) {
    forwarded.addTo(name, 1);
  }

  public void add(Divert divert) {
    Names.check(divert.name());
    if (divert.transformer() != null)
      throw invalid("Only a divert of the configuration can have a transformer. Put it there.");
    if (stored.size() == MAX_STORED)
      throw new BrokerException(
          Reason.LIMIT_EXCEEDED,
          "The store holds %d diverts, the most allowed. Delete one.".formatted(MAX_STORED));
    if (has(divert.name()))
      throw invalid("Divert '%s' exists already. Choose another name.".formatted(divert.name()));
    String clash = clashAmong(Stream.concat(inForce().stream(), Stream.of(divert)).toList());
    if (!clash.isEmpty()) throw invalid(clash);
    stored.put(divert.name(), divert);
    log.add(new Change.PutRecord(SPACE, divert.name(), encode(divert)));
    rebuild();
  }

  public Divert remove(String name) {
    Divert divert = stored.remove(name);
    if (divert == null)
      throw isConfigured(name)
          ? invalid("Divert '%s' is in the configuration. Remove it there.".formatted(name))
          : new BrokerException(
              Reason.NOT_FOUND, "There is no divert '%s'. Check the name.".formatted(name));
    log.add(new Change.DeleteRecord(SPACE, name));
    rebuild();
    return divert;
  }

  /** They must have been validated. */
  public void configure(List<Divert> diverts) {
    configured = diverts;
    guards.keySet().removeIf(key -> diverts.stream().noneMatch(each -> each.transformer() == key));
    rebuild();
  }

  private void rebuild() {
    clashes.clear();
    forwarded.keySet().removeIf(name -> !has(name));
    if (!clashAmong(inForce()).isEmpty()) suspendThoseThatClash();
    current =
        new Diverts(
            inForce(), wildcards, key -> guards.computeIfAbsent(key, DivertTransformer::new));
  }

  private void suspendThoseThatClash() {
    List<Divert> fitting = new ArrayList<>(configured);
    for (Divert divert : stored.values()) {
      fitting.add(divert);
      String clash = clashAmong(fitting);
      if (clash.isEmpty()) continue;
      fitting.remove(fitting.size() - 1);
      clashes.put(divert.name(), clash);
      LOG.warn("The stored divert '{}' is suspended: {}", divert.name(), clash);
    }
  }

  private List<Divert> inForce() {
    return Stream.concat(
            configured.stream(),
            stored.values().stream().filter(divert -> !clashes.containsKey(divert.name())))
        .toList();
  }

  private boolean isConfigured(String name) {
    return configured.stream().anyMatch(divert -> divert.name().equals(name));
  }

  private String clashAmong(List<Divert> diverts) {
    try {
      Diverts.validate(diverts, wildcards);
      return "";
    } catch (InvalidConfigException clash) {
      return String.valueOf(clash.getMessage());
    }
  }

  private static byte[] encode(Divert divert) {
    return new BinaryWriter(128)
        .text(divert.address())
        .text(divert.forwardingAddress())
        .text(requireNonNullElse(divert.filter(), ""))
        .flag(divert.exclusive())
        .text(divert.routingType().name())
        .toByteArray();
  }

  private static Divert decode(StoredRecord record) {
    BinaryReader in = new BinaryReader(record.value());
    return new Divert(
        record.key(), in.text(), in.text(), in.text(), in.flag(), DivertRouting.valueOf(in.text()));
  }

  private static BrokerException invalid(String text) {
    return new BrokerException(Reason.INVALID_ARGUMENT, text);
  }
}
