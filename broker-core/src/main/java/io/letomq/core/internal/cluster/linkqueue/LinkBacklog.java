package io.letomq.core.internal.cluster.linkqueue;

import io.letomq.core.internal.cluster.format.ForwardingHeader;
import io.letomq.core.internal.cluster.format.UpdateMessages;
import io.letomq.core.internal.cluster.state.QueueDirectory;
import io.letomq.core.internal.cluster.state.SharedQueue;
import io.letomq.core.internal.intake.BlockedSenders;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.internal.queue.QueueScan;
import io.letomq.core.internal.rules.AddressPolicy;
import io.letomq.core.internal.rules.Rules;
import io.letomq.core.internal.topology.AddressLoad;
import io.letomq.core.internal.topology.Topology;
import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.Message;
import io.letomq.core.settings.AddressSettings;
import io.letomq.core.store.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts what waits in links against the addresses of the queues that it is for. It knows only the
 * messages of addresses with a limit, so those limits bound its memory too.
 */
public final class LinkBacklog {
  private record Charge(List<String> addresses, long bytes) {}

  private final Topology topology;
  private final BlockedSenders blockedSenders;
  private final QueueDirectory directory;
  private final Map<Slot, Charge> charges = new HashMap<>();
  private final Map<String, AddressLoad> byAddress = new HashMap<>();
  private @Nullable Rules countedFor;
  private int linksBeingCounted;

  public LinkBacklog(Topology topology, BlockedSenders blockedSenders, QueueDirectory directory) {
    this.topology = topology;
    this.blockedSenders = blockedSenders;
    this.directory = directory;
  }

  public AddressLoad of(String address) {
    return byAddress.getOrDefault(address, AddressLoad.NONE);
  }

  /** Whether what the links held at the start has yet to be counted. */
  public boolean isCounting() {
    return linksBeingCounted > 0;
  }

  /** Reads the links in the background, at the start and whenever the limits may have changed. */
  public void count(List<Queue> links) {
    Rules rules = topology.rules();
    int starting = countedFor == null ? 1 : 0;
    if (countedFor == rules) return;
    countedFor = rules;
    if (!rules.enforcesLimits()) return;
    for (Queue link : links) {
      linksBeingCounted += starting;
      QueueScan.over(
          link,
          entry -> {
            added(entry.slot(), entry.message());
            return true;
          },
          () -> {
            linksBeingCounted -= starting;
            blockedSenders.wake();
          });
    }
  }

  void added(Slot slot, Message message) {
    if (!topology.rules().enforcesLimits() || UpdateMessages.isUpdate(message)) return;
    removed(slot);
    List<String> limited = limitedAddressesOf(message);
    if (limited.isEmpty()) return;
    charges.put(slot, new Charge(limited, message.size()));
    limited.forEach(address -> change(address, 1, message.size()));
  }

  public void removed(Slot slot) {
    Charge charge = charges.isEmpty() ? null : charges.remove(slot);
    if (charge != null) charge.addresses().forEach(address -> change(address, -1, -charge.bytes()));
  }

  public void linkDeleted(Queue link) {
    charges.keySet().stream()
        .filter(slot -> slot.queueId() == link.id())
        .toList()
        .forEach(this::removed);
  }

  private void change(String address, long messages, long bytes) {
    AddressLoad load = of(address).plus(new AddressLoad(messages, bytes));
    if (load.messages() == 0) byAddress.remove(address);
    else byAddress.put(address, load);
  }

  /** As a local address counts: once for each queue, unless its limit is per subscription. */
  private List<String> limitedAddressesOf(Message message) {
    ForwardingHeader forwarding;
    try {
      forwarding = ForwardingHeader.of(message);
    } catch (MalformedMessageException unreadable) {
      return List.of();
    }
    List<String> limited = new ArrayList<>(1);
    for (List<Long> keys : forwarding.recipients().values()) {
      for (long key : keys) {
        SharedQueue queue = directory.withKey(key);
        String address = queue == null ? forwarding.destination().name() : queue.binding.address();
        AddressPolicy policy = topology.address(address).policy();
        if (policy.enforcesLimit()
            && !(policy.settings().get(AddressSettings.MAX_SIZE_PER_SUBSCRIPTION)
                && limited.contains(address))) limited.add(address);
      }
    }
    return limited;
  }
}
